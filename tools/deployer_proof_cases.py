"""Random manifests and settings that often speak of the same fields."""

from __future__ import annotations

import copy
import random
from typing import Any

from tools.objects import workload


def _needs(key: str) -> dict[str, Any]:
    terms = [{"matchExpressions": [{"key": key, "operator": "Exists"}]}]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def _spread(key: str, skew: int) -> list[dict[str, Any]]:
    selector = {"matchLabels": {"tier": "web"}}
    return [{"topologyKey": key, "maxSkew": skew, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": selector}]


_FROM_FIELD = {"fieldRef": {"fieldPath": "spec.nodeName"}}
_POD_FIELDS: dict[str, list[Any]] = {
    "nodeSelector": [{"pool": "old"}, {"disk": "ssd"}, {"pool": "old", "disk": "ssd"}, {}, None],
    "tolerations": [[{"key": "own", "operator": "Exists"}], [], None],
    "affinity": [_needs("own"), {}],
    "topologySpreadConstraints": [_spread("zone", 1)],
    "priorityClassName": ["own"],
    "volumes": [[{"name": "conf", "configMap": {"name": "conf"}}]],
    "securityContext": [{"runAsUser": 1000}, {}],
}
_CONTAINER_FIELDS: dict[str, list[Any]] = {
    "env": [
        [{"name": "A", "value": "own"}],
        [{"name": "A", "valueFrom": _FROM_FIELD}, {"name": "B", "value": "own"}],
        [],
    ],
    "resources": [{"limits": {"memory": "1Gi"}}, {"requests": {"cpu": "100m", "memory": "512Mi"}}, {}],
    "envFrom": [[{"configMapRef": {"name": "own"}}]],
    "imagePullPolicy": ["Always"],
}
_SETTINGS: list[dict[str, Any]] = [
    *({"node_selector": {key: value}} for key in ("pool", "zone") for value in ("new", None)),
    {"tolerations": "new:NoSchedule"},
    {"tolerations": [{"key": "own", "$patch": "delete"}]},
    {"affinity": _needs("new")},
    *({"topology_spread_constraints": _spread(key, 2)} for key in ("zone", "rack")),
    {"priority_class_name": "new"},
    {"volumes": [{"name": "conf", "empty_dir": {}}]},
    {"volumes": [{"name": "tmp", "empty_dir": {}}]},
    {"spec": {"security_context": {"run_as_user": 2000, "fs_group": 2000}}},
    *({"env": {name: value}} for name in "ABC" for value in ("new", None, {"field": {"path": "metadata.name"}})),
    {"resources": {"limits": {"memory": "4Gi"}, "requests": {"memory": "2Gi"}}},
    {"resources": {"limits": {"memory": None}}},
    {"resources": {"requests": {"cpu": "200m"}}},
    {"containers": {"app": {"image": "app:2"}}},
    {"containers": {"app": {"env_from": [{"config_map_ref": {"name": "new"}}]}}},
    {"containers": {"app": {"image_pull_policy": "Never"}}},
    {"containers": {"side": {"image": "side:1"}}},
    {"labels": {"app.kubernetes.io/part-of": "new"}},
    {"annotations": {"note": "new"}},
]


def random_manifest(chance: random.Random, name: str, namespace: str) -> dict[str, Any]:
    """Return a workload with no pods, which has about half of the fields that the settings speak of."""

    def some_of(fields: dict[str, list[Any]]) -> dict[str, Any]:
        return {key: copy.deepcopy(chance.choice(values)) for key, values in fields.items() if chance.random() < 0.5}

    containers = [{"name": "app", "image": "app:1", **some_of(_CONTAINER_FIELDS)}]
    kind, labels = chance.choice(["Deployment", "StatefulSet"]), {"app.kubernetes.io/part-of": "own"}
    return workload(kind, name, namespace, labels, replicas=0, containers=containers, **some_of(_POD_FIELDS))


def random_settings(chance: random.Random) -> list[dict[str, Any]]:
    """Return a few layers."""
    return [{"container": "app"}, *chance.sample(_SETTINGS, chance.randint(1, 3))]
