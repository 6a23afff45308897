"""The kinds that a cluster serves, under all the names that kubectl takes for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.kinds import KINDS
from .api import Api, at_once

# Since Kubernetes 1.27 one request lists every kind. An older server answers with its groups.
_AGGREGATED = ",".join(
    [
        *(f"application/json;g=apidiscovery.k8s.io;v={each};as=APIGroupDiscoveryList" for each in ("v2", "v2beta1")),
        "application/json",
    ]
)
_SHORT_NAMES = {
    "Deployment": "deploy",
    "StatefulSet": "sts",
    "DaemonSet": "ds",
    "ReplicaSet": "rs",
    "CronJob": "cj",
    "DeploymentConfig": "dc",
    "ReplicationController": "rc",
    "Pod": "po",
}


class ServedKind(NamedTuple):
    api_version: str
    kind: str
    other_names: Sequence[str] = ()
    is_namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def is_called(self, text: str) -> bool:
        """As in `kafkas`, `Kafka.kafka.strimzi.io` or `kafka.v1beta2.kafka.strimzi.io`."""
        name, _dot, qualifier = text.lower().partition(".")
        version = self.api_version.rpartition("/")[2]
        is_in_group = not qualifier or any(
            f"{each}.".startswith(f"{qualifier.rstrip('.')}.") for each in (self.group, f"{version}.{self.group}")
        )
        return is_in_group and name.replace("_", "").replace("-", "") in (self.kind.lower(), *self.other_names)

    def __str__(self) -> str:
        return f"{self.kind}.{self.group}".rstrip(".")


WORKLOAD_KINDS = {
    kind: ServedKind(each.api_version, kind, (f"{kind.lower()}s", _SHORT_NAMES.get(kind, "")))
    for kind, each in KINDS.items()
}


def served_kinds(api: Api) -> list[ServedKind]:
    """Those that can be listed and patched, each in the version that its group prefers."""
    answers = [api.read_as(_AGGREGATED, root) for root in ("/api", "/apis")]
    found = [
        each for answer in answers for each in (_aggregated(answer) if "items" in answer else _one_by_one(api, answer))
    ]
    return list({(each.group, each.kind): each for each in reversed(found)}.values())[::-1]


def _aggregated(answer: dict[str, Any]) -> Iterator[ServedKind]:
    for group in answer["items"]:
        for version in group.get("versions") or ():
            api_version = f"{group['metadata'].get('name', '')}/{version['version']}".lstrip("/")
            for each in version.get("resources") or ():
                if {"list", "patch"} <= set(each.get("verbs") or ()):
                    names = [each["resource"], *(each.get("shortNames") or ())]
                    yield ServedKind(api_version, each["responseKind"]["kind"], names, each["scope"] == "Namespaced")


def _one_by_one(api: Api, answer: dict[str, Any]) -> Iterator[ServedKind]:
    groups = (each for group in answer.get("groups", ()) for each in (group["preferredVersion"], *group["versions"]))
    versions = list(dict.fromkeys([*answer.get("versions", ()), *(each["groupVersion"] for each in groups)]))
    listings = at_once(lambda version: api.read(f"/{'apis' if '/' in version else 'api'}/{version}"), versions)
    for api_version, listing in zip(versions, listings):
        for each in () if isinstance(listing, PodspecError) else listing["resources"]:
            if "/" not in each["name"] and {"list", "patch"} <= set(each.get("verbs") or ()):
                yield ServedKind(
                    api_version, each["kind"], [each["name"], *(each.get("shortNames") or ())], each["namespaced"]
                )
