"""Finds out which kinds a live cluster serves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .._errors import PodspecError
from .concurrency import at_once
from .errors import tolerating
from .kinds import BUILT_IN_KINDS, ServedKind, api_root
from .once import Once

if TYPE_CHECKING:
    from .api import Api

# Since Kubernetes 1.27 one request lists every kind. An older server answers with its groups.
_AGGREGATED = (
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,"
    "application/json"
)
_NEEDED_VERBS = {"list", "patch"}


class Discovery:
    """Asks the API server each question about its kinds once."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._answers = Once()

    def in_version(self, api_version: str, kind: str) -> ServedKind | None:
        """Return the kind as it is served in exactly this API version, or None."""
        built_in = BUILT_IN_KINDS.get(kind)
        if built_in and built_in.api_version == api_version:
            return built_in
        resources = self._resources(api_version)
        for resource in resources:
            if resource["kind"] == kind and "/" not in resource["name"]:
                return _from_resource(api_version, resource, resources)
        return None

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds that can be listed and patched, each in the version that its group prefers."""
        return self._answers.get("all kinds", self._read_all_kinds)

    def _read_all_kinds(self) -> list[ServedKind]:
        preferred: dict[tuple[str, str], ServedKind] = {}
        for root in ("/api", "/apis"):
            document = self._api.read_as(_AGGREGATED, root)
            for served in _from_aggregated(document) if "items" in document else self._group_by_group(document):
                preferred.setdefault((served.group, served.kind), served)
        return list(preferred.values())

    def _group_by_group(self, document: dict[str, Any]) -> Iterator[ServedKind]:
        api_versions = list(document.get("versions", ()))
        for group in document.get("groups", ()):
            api_versions += [version["groupVersion"] for version in (group["preferredVersion"], *group["versions"])]
        api_versions = list(dict.fromkeys(api_versions))
        for api_version, resources in zip(api_versions, at_once(self._resources, api_versions)):
            # One extension whose API server is down must not hide the other groups.
            if isinstance(resources, PodspecError):
                continue
            for resource in resources:
                if "/" not in resource["name"] and _NEEDED_VERBS.issubset(resource.get("verbs") or ()):
                    yield _from_resource(api_version, resource, resources)

    def _resources(self, api_version: str) -> list[dict[str, Any]]:
        def read() -> list[dict[str, Any]]:
            with tolerating(404):
                return self._api.read(api_root(api_version)).get("resources") or []
            return []

        return self._answers.get(api_version, read)


def _from_resource(api_version: str, resource: dict[str, Any], siblings: list[dict[str, Any]]) -> ServedKind:
    has_status = any(sibling["name"] == f"{resource['name']}/status" for sibling in siblings)
    short_names = tuple(resource.get("shortNames") or ())
    return ServedKind(api_version, resource["kind"], resource["name"], short_names, resource["namespaced"], has_status)


def _from_aggregated(document: dict[str, Any]) -> Iterator[ServedKind]:
    for group in document["items"]:
        for version in group.get("versions") or ():
            api_version = f"{group['metadata'].get('name', '')}/{version['version']}".lstrip("/")
            for resource in version.get("resources") or ():
                if not _NEEDED_VERBS.issubset(resource.get("verbs") or ()):
                    continue
                subresources = [subresource["subresource"] for subresource in resource.get("subresources") or ()]
                yield ServedKind(
                    api_version,
                    resource["responseKind"]["kind"],
                    resource["resource"],
                    tuple(resource.get("shortNames") or ()),
                    is_namespaced=resource["scope"] == "Namespaced",
                    has_status_subresource="status" in subresources,
                )
