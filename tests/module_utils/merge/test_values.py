"""The merge rules, as tables of target, layer and result."""

import pytest

from tests.support.layers import merge, pod, required_affinity

TOLERATION = {"key": "t", "operator": "Equal", "value": "x", "effect": "NoExecute"}
SPREAD = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
ANYWAY = {**SPREAD, "whenUnsatisfiable": "ScheduleAnyway"}


def preferred(weight, **more):
    term = {"weight": weight, "podAffinityTerm": {"topologyKey": "zone", **more}}
    return {"podAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}


def variables(*pairs):
    return [dict(zip(("name", "value"), pair.split("="))) for pair in pairs]


POD_FIELDS = {
    "a key is added": ("nodeSelector", {"a": "1"}, {"b": 2}, {"a": "1", "b": "2"}),
    "null removes a key": ("nodeSelector", {"a": "1", "b": "2"}, {"a": None}, {"b": "2"}),
    "the last key takes its mapping along": ("nodeSelector", {"a": "1"}, {"a": None}, None),
    "a mapping is replaced": ("nodeSelector", {"a": "1"}, {"$patch": "replace", "b": "2"}, {"b": "2"}),
    "the same toleration is replaced in place": (
        "tolerations",
        [{"key": "t", "value": "x", "effect": "NoExecute", "tolerationSeconds": 5}, {"key": "u"}],
        ["t=x:NoExecute", "t=x:NoExecute"],
        [TOLERATION, {"key": "u"}],
    ),
    "delete matches on the given fields and their defaults": (
        "tolerations",
        [{"key": "t", "value": "a"}, {"key": "t", "operator": "Exists"}, TOLERATION],
        [{"key": "t", "operator": "Equal", "$patch": "delete"}],
        [{"key": "t", "operator": "Exists"}],
    ),
    "a list is replaced": ("tolerations", [{"key": "u"}], [{"$patch": "replace"}, TOLERATION], [TOLERATION]),
    "a list is emptied": ("tolerations", [{"key": "u"}], [{"$patch": "replace"}], None),
    "spread constraints have two keys": (
        "topologySpreadConstraints",
        [SPREAD],
        [ANYWAY, {"topology_key": "zone", "when_unsatisfiable": "do_not_schedule", "max_skew": "2"}],
        [{**SPREAD, "maxSkew": 2}, ANYWAY],
    ),
    "a volume keeps the fields of the same source": (
        "volumes",
        [{"name": "v", "configMap": {"name": "c"}}],
        "- {name: v, config_map: {default_mode: 0640}}",
        [{"name": "v", "configMap": {"name": "c", "defaultMode": 0o640}}],
    ),
    "an empty source is a choice": (
        "volumes",
        [{"name": "v", "configMap": {"name": "c"}}],
        [{"name": "v", "empty_dir": {}}],
        [{"name": "v", "emptyDir": {}}],
    ),
    "the later layer decides the keys that it names": (
        "affinity",
        required_affinity({"zone": "a", "arch": "x"}, {"zone": "b", "arch": "x"}, {"zone": "c"}),
        required_affinity({"zone": "d"}),
        required_affinity({"arch": "x", "zone": "d"}, {"zone": "d"}),
    ),
    "every earlier term pairs with every later one": (
        "affinity",
        required_affinity({"a": "1"}, {"a": "2"}),
        required_affinity({"b": "1"}, {"b": "2"}),
        required_affinity(*({"a": a, "b": b} for a in "12" for b in "12")),
    ),
    "no terms add nothing": (
        "affinity",
        required_affinity({"a": "1"}),
        required_affinity(),
        required_affinity({"a": "1"}),
    ),
    "an empty list does not make another term": (
        "affinity",
        preferred(1),
        preferred(2, namespaces=[]),
        preferred(2, namespaces=[]),
    ),
    "the later weight wins": ("affinity", preferred(1), preferred("50"), preferred(50)),
    "a profile's type takes its details along": (
        "securityContext",
        {"seccompProfile": {"type": "Localhost", "localhostProfile": "p"}, "runAsUser": 1},
        {"seccomp_profile": {"type": "runtimedefault"}},
        {"seccompProfile": {"type": "RuntimeDefault"}, "runAsUser": 1},
    ),
    "pull secrets may be names": ("imagePullSecrets", [{"name": "a"}], ["b", "a"], [{"name": "a"}, {"name": "b"}]),
    "false is a value": ("hostNetwork", True, "no", False),
    "zero is a value": ("terminationGracePeriodSeconds", 30, 0, 0),
}

CONTAINER_FIELDS = {
    "ports have two keys": (
        "ports",
        [{"containerPort": 53}],
        [{"container_port": "53", "protocol": "udp"}, {"container_port": 53, "protocol": "TCP", "name": "dns"}],
        [{"containerPort": 53, "protocol": "TCP", "name": "dns"}, {"containerPort": 53, "protocol": "UDP"}],
    ),
    "args are replaced": ("args", ["a", "b"], "[-v, 010, 1.10]", ["-v", "010", "1.10"]),
    "a probe changes its handler": (
        "livenessProbe",
        {"exec": {"command": ["x"]}, "periodSeconds": 5},
        {"http_get": {"port": "8080"}},
        {"periodSeconds": 5, "httpGet": {"port": 8080}},
    ),
    "envFrom is a union": (
        "envFrom",
        [{"secretRef": {"name": "a"}}],
        [{"config_map_ref": {"name": "a"}}, {"secret_ref": {"name": "a"}}],
        [{"secretRef": {"name": "a"}}, {"configMapRef": {"name": "a"}}],
    ),
    "a source becomes a value": (
        "env",
        [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "p"}}}],
        {"A": ""},
        variables("A="),
    ),
    "a source becomes another": (
        "env",
        [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "p"}}}],
        {"A": {"config_map": {"name": "c", "key": "k"}}},
        [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "c", "key": "k"}}}],
    ),
    "a source inherits nothing from the one that it replaces": (
        "env",
        [{"name": "A", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}}}],
        {"A": {"resource": {"resource": "limits.cpu"}}},
        [{"name": "A", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}],
    ),
    "an import becomes optional": (
        "envFrom",
        [{"secretRef": {"name": "a"}}],
        [{"secret_ref": {"name": "a", "optional": True}}],
        [{"secretRef": {"name": "a", "optional": True}}],
    ),
    "duplicates collapse": ("env", variables("A=1", "B=1", "A=2"), {"A": 3}, variables("B=1", "A=3")),
    "a variable follows what it refers to": (
        "env",
        [],
        {"A": "$(B)", "B": 1, "C": 1},
        variables("B=1", "A=$(B)", "C=1"),
    ),
    "the target's references keep working": (
        "env",
        variables("A=1", "USES=$(A)", "B=1"),
        {"A": "$(B)"},
        variables("B=1", "A=$(B)", "USES=$(A)"),
    ),
    "the target's dead references stay dead": ("env", variables("A=$(B)"), {"B": 1}, variables("A=$(B)", "B=1")),
    "escapes and self-references move nothing": (
        "env",
        [],
        {"A": "$$(B)$(A)", "B": 1},
        variables("A=$$(B)$(A)", "B=1"),
    ),
    "numbers have no exponent": (
        "env",
        [],
        {"A": 1e21, "B": 1e-7, "C": 5242880, "D": False},
        variables("A=1000000000000000000000", "B=0.0000001", "C=5242880", "D=false"),
    ),
    "snake-cased resource names": (
        "resources",
        {},
        {"limits": {"hugepages_2_mi": "2048Ki", "ephemeralStorage": 1000, "nvidia.com/gpu": 1}},
        {"limits": {"hugepages-2Mi": "2Mi", "ephemeral-storage": "1k", "nvidia.com/gpu": "1"}},
    ),
}


@pytest.mark.parametrize(("field", "before", "patch", "after"), POD_FIELDS.values(), ids=POD_FIELDS)
def test_pod_fields(field, before, patch, after):
    assert merge(pod(**{field: before}), {field: patch}).get(field) == after


@pytest.mark.parametrize(("field", "before", "patch", "after"), CONTAINER_FIELDS.values(), ids=CONTAINER_FIELDS)
def test_container_fields(field, before, patch, after):
    target = {"containers": [{"name": "app", "image": "image", field: before}]}
    assert merge(target, {"containers": {"app": {field: patch}}})["containers"][0][field] == after


@pytest.mark.parametrize("nothing", ["", " \n", None, {}, [], "null", "{}", "[]", "# a comment", "---\n"])
def test_emptiness_at_the_top_adds_nothing(nothing):
    target = pod(nodeSelector={"a": "1"}, tolerations=[{"key": "t"}])
    keys = ("node_selector", "tolerations", "affinity", "env", "resources", "containers", "spec")
    assert merge(target, nothing, dict.fromkeys(keys, nothing)) == target


def test_null_below_the_top_removes():
    assert (
        merge(pod(tolerations=[{"key": "t"}], hostIPC=True), {"spec": {"tolerations": None, "host_ip_c": None}})
        == pod()
    )


def test_removing_what_is_not_there_creates_nothing():
    layer = {"labels": {"a": None}, "resources": {"limits": {"cpu": None}}, "affinity": {"node_affinity": None}}
    assert merge({"spec": pod()}, layer) == {"spec": pod()}


def test_a_later_layer_may_define_what_an_earlier_one_refers_to():
    assert merge(pod(), {"env": {"A": "$(B)"}}, {"env": {"B": 1}})["containers"][0]["env"] == variables("B=1", "A=$(B)")


def test_a_later_layer_may_raise_the_limit_that_an_earlier_request_passes():
    target = merge(pod(), {"resources": {"limits": {"cpu": 1}}})
    merged = merge(target, {"resources": {"requests": {"cpu": 2}}}, {"resource_requirements": {"limits": {"cpu": 4}}})
    assert merged["containers"][0]["resources"] == {"limits": {"cpu": "4"}, "requests": {"cpu": "2"}}


def test_what_the_target_holds_passes_untouched():
    target = pod(futureField={"snake_key": 1.10}, nodeSelector={"a": 1}, tolerations=[{"key": "t"}, {"key": "t"}])
    target["containers"][0]["resources"] = {"requests": {"cpu": 2.5}, "limits": {"cpu": 1}}
    assert merge(target, {"priority_class": "high"}) == {**target, "priorityClassName": "high"}


def test_a_newer_field_under_spec_passes_with_a_warning():
    warnings = []
    assert merge(pod(), "spec: {workload_ref: {size: 3}}", warnings=warnings) == pod(workloadRef={"size": 3})
    assert warnings == ["layer 1: spec.workload_ref: not a field that this collection knows; it is passed on unchecked"]


def test_ignore_and_replace_take_any_spelling():
    layer = {"replicas": 3, "node_selector": "b=2", "tolerations": "", "resources": "nonsense"}
    target = pod(nodeSelector={"a": "1"}, tolerations=[{"key": "t"}])
    merged = merge(target, layer, ignore=["replicas", "resource_requirements"], replace=["nodeSelector", "tolerations"])
    assert merged == {**target, "nodeSelector": {"b": "2"}}


@pytest.mark.parametrize(
    ("target_key", "layer_key"), [("serviceAccountName", "service_account"), ("serviceAccount", "service_account_name")]
)
def test_either_name_for_the_service_account_overrules_the_other(target_key, layer_key):
    assert merge(pod(**{target_key: "old"}), {layer_key: "new"}) == pod(serviceAccount="new", serviceAccountName="new")
