"""Random moves for the proof of the wait, each with something that goes wrong after the write, or with nothing."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from tools import objects

Manifest = dict[str, Any]

SOAK = 2
RESOURCE_VERSION, RESOURCE_KIND = "proof.example.com/v1", "Fleet"
PARTS = ("head", "worker")
POLICY_LABEL = "policy"

# What goes wrong, with how often. The policies only add, or override the pool and a label, whatever is asked.
_MISHAPS = {
    "nothing": 3,
    "late crash": 3,
    "late restart": 2,
    "late eviction": 1,
    "revert": 3,
    "partial revert": 1,
    "idle operator": 3,
    "operator does one part": 2,
    "operator does some fields": 2,
    "policy overrides": 3,
    "policy adds": 2,
    "pods stay": 2,
}
_OPERATOR_MISHAPS = ("idle operator", "operator does one part", "operator does some fields")


class Setting(NamedTuple):
    """A layer, and the observer's own test of whether a pod or a pod template shows it."""

    layer: dict[str, Any]
    is_shown_by: Callable[[Manifest], bool]


def _app(pod: Manifest) -> Manifest:
    return next(container for container in pod["spec"]["containers"] if container["name"] == "app")


_PLACEMENTS = [
    Setting(
        {"node_selector": "pool=dedicated", "tolerations": f"{objects.POOL_KEY}={objects.POOL_VALUE}:NoSchedule"},
        lambda pod: pod["spec"].get("nodeSelector", {}).get("pool") == "dedicated",
    ),
    Setting({"node_selector": {"pool": None}}, lambda pod: "pool" not in pod["spec"].get("nodeSelector", {})),
]
_OTHER_SETTINGS = [
    Setting({"labels": {"tier": "gold"}}, lambda pod: pod["metadata"]["labels"].get("tier") == "gold"),
    Setting({"env": {"MODE": "new"}}, lambda pod: {"name": "MODE", "value": "new"} in _app(pod).get("env", ())),
    Setting(
        {"env": {"LEGACY": None}}, lambda pod: all(entry["name"] != "LEGACY" for entry in _app(pod).get("env", ()))
    ),
    Setting(
        {"resources": {"limits": {"memory": "0.125Gi"}}},
        lambda pod: _app(pod).get("resources", {}).get("limits", {}).get("memory") in ("128Mi", "0.125Gi"),
    ),
]


class Case:
    """One move in a namespace of its own. Its mishap strikes the object named `victim`."""

    def __init__(self, seed: int) -> None:
        self.seed, self.namespace = seed, f"wait-{seed}"
        self._random = random = Random(seed)
        [self.mishap] = random.choices(list(_MISHAPS), list(_MISHAPS.values()))
        placements = random.sample(_PLACEMENTS, random.choice([0, 1, 1]))
        self.settings = [*placements, *random.sample(_OTHER_SETTINGS, random.randint(1 - len(placements), 2))]
        # The operator makes Deployments or bare pods, under names that tell their parts or do not.
        self.makes_bare_pods, self.names_tell_parts = random.random() < 0.5, random.random() < 0.5
        self.crash_delay = random.uniform(0.2, SOAK / 2)

        kinds = ["Deployment", "Deployment", "StatefulSet", "DaemonSet"]
        victim_kinds = kinds if self.mishap == "pods stay" else [*kinds, RESOURCE_KIND]
        victim_kind = RESOURCE_KIND if self.mishap in _OPERATOR_MISHAPS else random.choice(victim_kinds)
        names = random.sample(["a", "b"], random.choice([1, 1, 2]))
        self.victim = names[0]
        self.objects = [
            self._object(victim_kind, names[0]),
            *(self._object(random.choice(kinds), name) for name in names[1:]),
        ]
        self.pace: dict[str, Any] = random.choice([{"wait": True}, {"serial": 1}, {"serial": 1}, {"rollback": "all"}])
        self.is_rerun = random.random() < 0.15 and self.mishap in (*_OPERATOR_MISHAPS, "policy overrides", "pods stay")

    @property
    def options(self) -> dict[str, Any]:
        """The options of podspec.core.apply, but for those of the wait."""
        return {
            "namespace": self.namespace,
            "defaults": [setting.layer for setting in self.settings],
            "components": [
                {"kind": manifest["kind"], "name": manifest["metadata"]["name"]} for manifest in self.objects
            ],
            "preflight": "skip",
        }

    def staying_patch(self) -> Manifest:
        """Return the patch after which the victim replaces no pod, or not all of them."""
        kind = self.objects[0]["kind"]
        if kind == "Deployment":
            return {"spec": {"paused": True}}
        if kind == "StatefulSet" and self._random.random() < 0.5:
            return {"spec": {"updateStrategy": {"rollingUpdate": {"partition": 1}}}}
        return {"spec": {"updateStrategy": {"type": "OnDelete", "rollingUpdate": None}}}

    def _object(self, kind: str, name: str) -> Manifest:
        container = {"name": "app", "image": "app:1", "env": [{"name": "LEGACY", "value": "1"}]}
        workload = objects.workload(
            "Deployment" if kind == RESOURCE_KIND else kind,
            name,
            self.namespace,
            replicas=self._random.choice([1, 1, 2]),
            containers=[container],
            nodeSelector={"pool": "shared"},
        )
        if kind != RESOURCE_KIND:
            return workload
        spec = {part: {"template": workload["spec"]["template"]} for part in PARTS}
        return {"apiVersion": RESOURCE_VERSION, "kind": kind, "metadata": workload["metadata"], "spec": spec}


def pod_count(manifest: Manifest) -> int:
    """Return how many pods one of a case's objects has. A DaemonSet has as many before and after any move."""
    if manifest["kind"] == RESOURCE_KIND:
        return len(PARTS)
    return manifest["spec"].get("replicas", len(objects.SHARED_NODES))


def cluster_objects() -> list[Manifest]:
    """Return the custom kind, and the two policies that a namespace's label switches on."""
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    containers = {"type": "array", "items": free}
    template = _block(metadata=free, spec={**free, **_block(containers=containers)})
    schema = _block(spec=_block(**{part: _block(template=template) for part in PARTS}))
    group, _slash, version = RESOURCE_VERSION.partition("/")
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"fleets.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": RESOURCE_KIND, "plural": "fleets"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }
    overrides = [("/spec/nodeSelector", "{'pool': 'shared'}"), ("/metadata/labels/tier", "'tin'")]
    additions = [
        ("/metadata/labels/tenant", "'t1'"),
        ("/spec/tolerations/-", "Object.spec.tolerations{key: 'added', operator: 'Exists'}"),
        ("/spec/containers/0", "Object.spec.containers{name: 'proxy', image: 'proxy:1'}"),
    ]
    return [crd, *_policy("overrides", overrides), *_policy("adds", additions)]


def _block(**fields: Manifest) -> Manifest:
    return {"type": "object", "properties": fields}


def _policy(name: str, values: list[tuple[str, str]]) -> list[Manifest]:
    patches = ", ".join(f"JSONPatch{{op: 'add', path: '{path}', value: {value}}}" for path, value in values)
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    spec = {
        "matchConstraints": {"resourceRules": [rule], "namespaceSelector": {"matchLabels": {POLICY_LABEL: name}}},
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{patches}]"}}],
        "reinvocationPolicy": "Never",
    }
    head = {"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": name}}
    return [
        {**head, "kind": "MutatingAdmissionPolicy", "spec": spec},
        {**head, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": name}},
    ]
