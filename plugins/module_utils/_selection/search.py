"""Finds the objects that components mean, live or in definitions."""

from __future__ import annotations

from typing import NamedTuple

from .._errors import PodspecError, Warn
from .._k8s.api import Api, ApiError, NotServedError
from .._layers.settings import Settings
from .._objects.kinds import KINDS, display_name
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .components import SEARCHED_KINDS, Component


class Target(NamedTuple):
    """An object to plan a write for. Without settings, the write is an undo."""

    live: Manifest | None
    definition: Manifest | None = None
    settings: Settings | None = None
    is_bundled: bool = False  # It is one of several definitions, and so was not picked for these settings.

    @property
    def manifest(self) -> Manifest:
        return self.live or self.definition or {}


class Selection:
    """Each kind is listed once for each namespace, however many components there are."""

    def __init__(self, api: Api, warn: Warn, components: list[Component], namespace: str | None, prefix: str) -> None:
        self._api, self._warn, self._default_namespace, self._prefix = api, warn, namespace, prefix
        self._lists: dict[tuple[str, str], dict[str, Manifest] | None] = {}
        self.targets: dict[ObjectRef, Target] = {}
        self.unmatched: list[str] = []
        # Definitions first, so that a name or a selector finds a workload that does not exist yet.
        defined = [[self._define(each, component) for each in component.definition or ()] for component in components]
        self._defined = [target.definition for target in self.targets.values() if target.definition]
        self.context = Context(api, self._defined)
        for component, own in zip(components, defined):
            for target in self._search(component) if component.definition is None else self._own(component, own):
                if target.settings:
                    target.settings.layers.extend(component.layers)
                    for part, layers in component.parts.items() if is_custom(target.manifest) else ():
                        target.settings.parts.setdefault(part, []).extend(layers)

    def others(self) -> list[Manifest]:
        """The workloads of the searched kinds and namespaces that no component selects."""
        namespaces = {namespace for _kind, namespace in self._lists} | {self._default_namespace or ""} - {""}
        searched = {*self._lists, *((kind, namespace) for kind in SEARCHED_KINDS for namespace in namespaces)}
        listed = [each for key in sorted(searched) for each in (self._list(*key) or {}).values()]
        return [each for each in listed if ObjectRef.of(each) not in self.targets]

    def _namespace(self, component: Component) -> str:
        if namespace := component.namespace or self._default_namespace:
            return namespace
        raise PodspecError(f"{component.label}: no namespace; set {self._prefix}namespace, or the component's own")

    def _define(self, manifest: Manifest, component: Component) -> Target:
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
        namespace, live = manifest["metadata"].get("namespace"), None
        try:
            if self._api.resource(manifest["apiVersion"], manifest["kind"]).namespaced:
                metadata["namespace"] = namespace = namespace or self._namespace(component)
            live = self._api.get(manifest["apiVersion"], manifest["kind"], namespace, metadata["name"])
        except ApiError as error:
            mend = "; check apiVersion and kind, or apply its CRD first" if isinstance(error, NotServedError) else ""
            raise PodspecError(f"{component.label}: {display_name(manifest)}: {error}{mend}") from None
        manifest = {**manifest, "metadata": metadata}
        target = self.targets.setdefault(ObjectRef.of(manifest), Target(live, manifest, Settings([], {})))
        if target.definition != manifest:
            raise PodspecError(f"{component.label}: {display_name(manifest)} is defined twice, differently; keep one")
        return target

    def _own(self, component: Component, targets: list[Target]) -> list[Target]:
        if not component.layers and not component.parts:
            return []
        of_kind = (target for target in targets if component.kind in (None, target.manifest["kind"]))
        workloads = [target for target in of_kind if source_of(target.definition or {}, self.context).has_pods]
        if not workloads:
            self.unmatched.append(f"{component.label}: the definition holds no {component.kind or 'workload'} to set")
        return workloads

    def _search(self, component: Component) -> list[Target]:
        namespace = self._namespace(component)
        live = [each for kind in component.kinds for each in self._candidates(component, kind, namespace)]
        # A definition stands in for the live object that it will replace.
        candidates = {ObjectRef.of(each): each for each in live} | {
            ObjectRef.of(each): each for each in self._defined if each["metadata"].get("namespace") == namespace
        }
        found = [
            self.targets.setdefault(name, Target(each, None, Settings([], {})))
            for name, each in candidates.items()
            if component.selects(each)
        ]
        if not found:
            known = [each for kind in component.kinds for each in (self._list(kind, namespace) or {}).values()]
            self.unmatched.append(component.no_match([*known, *candidates.values()], f"namespace {namespace}"))
        return found

    def _candidates(self, component: Component, kind: str, namespace: str) -> list[Manifest]:
        listed = self._list(kind, namespace)
        if listed is not None and component.name:
            return [listed[component.name]] if component.name in listed else []
        if listed is not None:
            return list(listed.values())
        try:
            # Credentials may cover one object by name and still not allow a list.
            if component.name:
                found = self._api.get(KINDS[kind].api_version, kind, namespace, component.name)
                return [found] if found else []
        except ApiError as error:
            if error.status != 403:
                raise
        if component.kind:
            raise PodspecError(f"{component.label}: it is forbidden to list {kind}s in {namespace}; grant get and list")
        self._warn(f"Skipping {kind}s: it is forbidden to list them in namespace {namespace}")
        return []

    def _list(self, kind: str, namespace: str) -> dict[str, Manifest] | None:
        """None when listing is forbidden."""
        if (kind, namespace) not in self._lists:
            try:
                found = self._api.items(KINDS[kind].api_version, kind, namespace)
                self._lists[kind, namespace] = {each["metadata"]["name"]: each for each in found}
            except ApiError as error:
                if error.status != 403:
                    raise
                self._lists[kind, namespace] = None
        return self._lists[kind, namespace]
