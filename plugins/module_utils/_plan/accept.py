"""The option `accept`: reads its entries, finds the objects that they mean, and points out the idle ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._errors import Warn
from .._findings.check import Acceptance, Check, Preflight, object_key
from .._findings.finding import Code, Finding
from .._layers.layers import is_empty
from .._layers.where import Where
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._schema.shapes import fold_name
from .._selection.catalog import Catalog
from .._selection.kinds import kind_of
from .._selection.namespaces import Scope
from .._selection.selector import EVERY_NAMESPACE, SELECTOR_KEYS, Selector, read_selector
from .._sources.context import Context
from .._sources.registry import is_custom
from .._wording import nearest, suggestion, type_name
from .._yaml import parse_documents

_KEYS = ("code", *SELECTOR_KEYS)
_FOUND_BY_THE_WAIT = (Code.PODS_STAY, Code.NOT_JUDGED, Code.OVERRIDDEN)
_CODES = [code.value for code in Code]


def read_accept(value: Any, option_name: str, warn: Warn) -> list[Acceptance]:
    """Return the option's entries. The value is a list, one entry, YAML text, or codes with commas between them."""
    where = Where(option_name)
    if isinstance(value, str):
        documents = where.call(parse_documents, value)
        value = documents[0] if len(documents) == 1 else documents
    if isinstance(value, str):
        value = value.replace(",", " ").split()
    if value is None or value == {}:
        return []
    entries = value if isinstance(value, list) else [value]
    return [_read_entry(entry, Where(f"{option_name}[{index}]"), warn) for index, entry in enumerate(entries)]


def _read_entry(entry: Any, where: Where, warn: Warn) -> Acceptance:
    if isinstance(entry, str):
        return Acceptance(where.layer, _read_code(entry, where))
    if not isinstance(entry, dict):
        raise where.error(f"expected a code, or a mapping such as {{code: too_few, name: web}}; got {type_name(entry)}")
    fields = _by_known_key(entry, where)
    if "code" not in fields:
        raise where.error("code is missing; name the finding to accept, as in {code: too_few, name: web}")
    code = _read_code(fields.pop("code"), where.key("code"))
    if not fields:
        return Acceptance(where.layer, code)
    # An unset variable must not turn the acceptance for one workload into one for all, so each key must narrow.
    for key, field in fields.items():
        alone = Selector() if is_empty(field) else read_selector({key: field}, where, warn)
        if not any(alone) and (key != "all" or len(fields) == 1 or is_empty(field)):
            raise where.key(key).error(f"it selects nothing; give a value, or only the code to accept every {code}")
    return Acceptance(where.layer, code, read_selector(fields, where, warn))


def _by_known_key(entry: Mapping[Any, Any], where: Where) -> dict[str, Any]:
    spellings = {fold_name(key): key for key in _KEYS}
    fields = {}
    for typed_key, value in entry.items():
        key = spellings.get(fold_name(str(typed_key)))
        if key is None:
            raise where.error(f"unknown key {str(typed_key)[:80]!r}; {suggestion(str(typed_key), _KEYS)}")
        if key in fields:
            raise where.error(f"{key} is given twice; keep one")
        fields[key] = value
    return fields


def _read_code(value: Any, where: Where) -> Code:
    if not isinstance(value, str):
        raise where.error(f"expected the code of one finding, such as too_few; got {type_name(value)}")
    if value.strip() not in _CODES:
        raise where.error(f"no finding has the code {value[:80]!r}; {suggestion(value, _CODES)}")
    return Code(value.strip())


def with_selected_objects(check: Check, reader: ClusterReader, objects: Mapping[ObjectRef, Manifest]) -> Check:
    """Return the check with the entries of `accept` that have a selection tied to those of the objects that match."""
    if check.mode is Preflight.SKIP:
        return check
    catalog = Catalog(reader, Context(reader), definitions=())
    entries = []
    for entry in check.accept:
        if entry.selector is None:
            entries.append(entry)
            continue
        refs = Where(entry.label).call(_select, entry.selector, objects, catalog)
        entries.append(entry._replace(selected={**entry.selected, **{object_key(ref): True for ref in refs}}))
    return check._replace(accept=entries)


def _select(selector: Selector, objects: Mapping[ObjectRef, Manifest], catalog: Catalog) -> list[ObjectRef]:
    """Return the objects for which every key of the selector holds. A key that is left out narrows nothing."""
    namespaces = list(dict.fromkeys(ref.namespace for ref in objects if ref.namespace))
    scope = Scope(selector.namespaces or [EVERY_NAMESPACE, *namespaces], selector.namespace_selector)
    in_scope = catalog.namespaces_in(scope)
    if in_scope is None:
        in_scope = set(filter(scope.names_include, namespaces))
    is_scoped = selector.namespaces or selector.namespace_selector
    refs = [
        ref
        for ref, manifest in objects.items()
        if selector.matches({"metadata": {"name": ref.name, "labels": dig(manifest, "metadata", "labels")}})
        and _is_of_kinds(manifest, selector, catalog.reader)
        and (not is_scoped or ref.namespace in in_scope)
    ]
    for key, labels in selector.node_selectors.items():
        if refs:
            test = catalog.node_test(key, labels, Scope(namespaces))
            refs = [ref for ref in refs if test.holds(_as_stored(ref, objects[ref], catalog.reader))]
    return refs


def _is_of_kinds(manifest: Manifest, selector: Selector, reader: ClusterReader) -> bool:
    if not selector.kinds:
        # As in a component, `all` does not mean DaemonSets.
        return not (selector.is_all and manifest["kind"] == "DaemonSet")
    kind = kind_of(manifest)
    if is_custom(manifest):
        # Only the cluster knows the plural and the short names of a custom kind.
        with tolerating(403):
            kind = reader.find_kind(manifest["kind"], manifest["apiVersion"]) or kind
    return any(map(kind.is_called, selector.kinds))


def _as_stored(ref: ObjectRef, manifest: Manifest, reader: ClusterReader) -> Manifest:
    """Return the object as the cluster has it, since `on_nodes` means where its pods are before the change."""
    with tolerating(403, 404):
        if stored := reader.get_object(ref, kind_of(manifest).api_version):
            return stored
    return manifest


def warn_of_idle_entries(
    check: Check, findings: Mapping[ObjectRef, Sequence[Finding] | None], warn: Warn, waits: bool = False
) -> None:
    """Warn of each entry that selects none of the run's objects, or whose objects have no such finding.

    `findings` has None for an object that was not judged. An entry for such an object is passed over, so that a second
    run, which changes nothing, is as quiet as the first. If the run `waits`, some findings may still come.
    """
    if check.mode is Preflight.SKIP or not findings:
        return
    for entry in check.accept:
        selected = [own for ref, own in findings.items() if entry.covers(ref)]
        if not selected:
            guess = nearest(entry.selector.name or "", (ref.name for ref in findings))
            hint = f"did you mean {guess}?" if guess and guess != entry.selector.name else "correct it or remove it"
            warn(f"{entry.label} accepts nothing, since it matches none of the objects of this task; {hint}")
        elif waits and entry.code in _FOUND_BY_THE_WAIT:
            continue
        elif None not in selected and not any(finding.code is entry.code for own in selected for finding in own or ()):
            warn(f"{entry.label} accepts nothing, since no {entry.code} finding matches it; you can remove it")
