"""The filters as plain functions, and generators of pods and layers."""

from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._layers.layers import read_numbered_layers
from ansible_collections.podspec.core.plugins.module_utils._layers.settings import Settings, read_parts
from ansible_collections.podspec.core.plugins.module_utils._sources.targets import merge_target


def merge(target, *layers, warnings=None, parts=None, crds=None, **options):
    """Do what the `merge` filter does, without Ansible. Warnings are appended to `warnings`."""
    warn = ([] if warnings is None else warnings).append
    settings = Settings(read_numbered_layers(layers, warn, **options), read_parts(parts, "parts", warn))
    return merge_target(target, settings, warn, crds)


def pod(*names, **fields):
    """Return a pod spec with containers of these names, or with one named `app`."""
    return {"containers": [{"name": name, "image": "image"} for name in names or ["app"]], **fields}


def required_affinity(*terms):
    """Return required node affinity. Each term maps label keys to the values that they must have."""
    return {
        "nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {
                "nodeSelectorTerms": [
                    {"matchExpressions": [{"key": key, "operator": "In", "values": [term[key]]} for key in term]}
                    for term in terms
                ]
            }
        }
    }


def some(**fields):
    """Return a strategy for mappings with any subset of these fields."""
    return st.fixed_dictionaries({}, optional=fields)


def entries(key, strategy):
    """Return a strategy for short lists whose entries differ in this key."""
    return st.lists(strategy, min_size=1, max_size=3, unique_by=lambda entry: entry[key])


def entry(**fields):
    """Return a strategy for mappings with all of these fields."""
    return st.fixed_dictionaries(fields)


KEYS = st.sampled_from(["a", "b", "example.com/c", "snake_key"])
WORDS = st.sampled_from(["x", "1.10", "010", "yes", "null", "1e3", ""])
LABELS = st.dictionaries(KEYS, WORDS, min_size=1, max_size=3)
NAMES = st.sampled_from(["one", "two", "three"])


def _amounts(*choices):
    return st.dictionaries(st.sampled_from(["cpu", "memory"]), st.sampled_from(choices), min_size=1)


RESOURCES = some(requests=_amounts("1", "2"), limits=_amounts("2", "1k")).filter(bool)
PLAIN_ENV = entries(
    "name", entry(name=st.sampled_from("ABCD"), value=st.sampled_from(["x", "{{ 1 }}", "a: b", "1.10"]))
)

# For these fields, the collection merges by the same rules as Kubernetes.
SHARED_CONTAINER_FIELDS = {
    "args": st.lists(WORDS, min_size=1, max_size=2),
    "env": PLAIN_ENV,
    "resources": RESOURCES,
    "ports": entries("containerPort", entry(containerPort=st.integers(80, 83))),
    "securityContext": some(runAsUser=st.integers(1, 3), readOnlyRootFilesystem=st.booleans()).filter(bool),
}
SHARED_POD_FIELDS = {
    "nodeSelector": LABELS,
    "priorityClassName": NAMES,
    "imagePullSecrets": entries("name", entry(name=NAMES)),
    "hostAliases": entries(
        "ip", entry(ip=st.sampled_from(["10.0.0.1", "10.0.0.2"]), hostnames=st.lists(NAMES, min_size=1))
    ),
    "volumes": entries("name", entry(name=NAMES, configMap=entry(name=NAMES))),
    "topologySpreadConstraints": entries(
        "topologyKey", entry(topologyKey=KEYS, maxSkew=st.integers(1, 3), whenUnsatisfiable=st.just("DoNotSchedule"))
    ),
}

_ENV_VALUES = st.one_of(WORDS, st.none(), st.integers(), st.booleans(), st.just({"secret": {"name": "s", "key": "k"}}))
_TOLERATIONS = st.lists(
    entry(key=KEYS, value=WORDS, effect=st.sampled_from(["NoSchedule", "NoExecute"]))
    | entry(key=KEYS, operator=st.just("Exists")),
    min_size=1,
    max_size=3,
)
_PREFERRED = entry(weight=st.integers(1, 100), podAffinityTerm=entry(topologyKey=KEYS))
_AFFINITY = st.lists(LABELS, min_size=1, max_size=3).map(lambda terms: required_affinity(*terms)) | entry(
    podAntiAffinity=entry(preferredDuringSchedulingIgnoredDuringExecution=st.lists(_PREFERRED, min_size=1, max_size=2))
)
_VOLUMES = entries("name", entry(name=NAMES, emptyDir=st.just({})) | entry(name=NAMES, secret=entry(secretName=NAMES)))
_PROBE = entry(exec=entry(command=st.just(["true"]))) | entry(httpGet=entry(port=st.sampled_from([80, "http"])))


def pod_specs(container_fields, pod_fields):
    """Return a strategy for pod specs with one container, and with any subset of these fields."""
    container = st.fixed_dictionaries({"name": st.just("app"), "image": NAMES}, optional=container_fields)
    return st.fixed_dictionaries({"containers": st.tuples(container).map(list)}, optional=pod_fields)


POD_SPECS = pod_specs(
    {**SHARED_CONTAINER_FIELDS, "livenessProbe": _PROBE},
    {**SHARED_POD_FIELDS, "tolerations": _TOLERATIONS, "affinity": _AFFINITY},
)
_DELETION = entry(key=KEYS).map(lambda match: [{**match, "$patch": "delete"}])
LAYERS = some(
    node_selector=st.dictionaries(KEYS, WORDS | st.none() | st.integers(0, 9))
    | st.just({"$patch": "replace", "a": "z"}),
    tolerations=st.builds(list.__add__, _DELETION | st.sampled_from([[], [{"$patch": "replace"}]]), _TOLERATIONS),
    affinity=_AFFINITY,
    volumes=_VOLUMES,
    topology_spread_constraints=SHARED_POD_FIELDS["topologySpreadConstraints"],
    resources=RESOURCES,
    env=st.dictionaries(st.sampled_from("ABCD"), _ENV_VALUES) | st.sampled_from([{"A": "$(D)", "D": 1}, {"B": "$(C)"}]),
    containers=some(
        **{
            "*": entry(image_pull_policy=st.just("always")),
            "app": some(liveness_probe=_PROBE, args=SHARED_CONTAINER_FIELDS["args"]),
            "sidecar": entry(image=NAMES),
        }
    ),
)
