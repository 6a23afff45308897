"""Reads the manifests in the components' `definition`, together with the live objects that they stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .._cluster.concurrency import all_at_once
from .._cluster.errors import ApiError, NotServedError
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._objects.kinds import display_name
from .._objects.reference import Manifest, ObjectRef
from .components import Component
from .namespaces import Scope
from .selected import SelectedObject

ScopeOf = Callable[[Component], Scope]


def read_definitions(
    reader: ClusterReader, components: Sequence[Component], scope_of: ScopeOf
) -> tuple[dict[ObjectRef, SelectedObject], dict[str, list[ObjectRef]]]:
    """Return the objects that the components define, and those of each component by its label."""
    pairs = [(component, manifest) for component in components for manifest in component.definition or ()]
    items = all_at_once(lambda pair: _defined_object(reader, *pair, scope_of), pairs)
    defined: dict[ObjectRef, SelectedObject] = {}
    refs_by_label: dict[str, list[ObjectRef]] = {}
    for (component, _manifest), item in zip(pairs, items):
        if defined.setdefault(item.ref, item).definition != item.definition:
            raise PodspecError(f"{component.label}: {item.ref} is defined twice, differently; keep one")
        refs_by_label.setdefault(component.label, []).append(item.ref)
    return defined, refs_by_label


def _defined_object(
    reader: ClusterReader, component: Component, manifest: Manifest, scope_of: ScopeOf
) -> SelectedObject:
    """Return the defined object. Its manifest has a namespace exactly if its kind takes one."""
    metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
    try:
        kind = reader.find_kind(manifest["kind"], manifest["apiVersion"])
        if kind is None:
            raise NotServedError(manifest["kind"], manifest["apiVersion"])
        if kind.is_namespaced:
            metadata["namespace"] = manifest["metadata"].get("namespace") or _only_namespace(scope_of(component))
        manifest = {**manifest, "metadata": metadata}
        ref = ObjectRef.of(manifest)
        return SelectedObject(ref, manifest["apiVersion"], [], reader.get(kind, ref.namespace, ref.name), manifest)
    except PodspecError as error:
        fix = "; check apiVersion and kind, or apply its CRD first" if isinstance(error, NotServedError) else ""
        message = f"{component.label}: {display_name(manifest)}: {error}{fix}"
        # The status tells `all_at_once` not to let every other manifest wait for a server that is down.
        raise (ApiError(error.status, message) if isinstance(error, ApiError) else PodspecError(message)) from None


def _only_namespace(scope: Scope) -> str:
    if scope.is_wide or len(scope.namespaces) > 1:
        raise PodspecError("it names no namespace, and several are searched; give it one, or the component")
    return scope.namespaces[0]
