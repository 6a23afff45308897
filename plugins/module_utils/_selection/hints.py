"""Says that a component or an exclusion matches nothing, and what may have been meant.

A hint goes through all the objects, so callers ask for only the first few.
"""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.kinds import ServedKind
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._schema.selectors import selector_matches
from .._wording import abridged, nearest
from .catalog import Catalog
from .index import NAME, NAMESPACE, Index
from .kinds import kind_of
from .label_selector import LabelSelector
from .nodes import selector_text
from .selector import Selector


def no_match(selector: Selector, kinds: Sequence[ServedKind], place: str) -> str:
    """Return the sentence that says that no object of these kinds in this place matches the selector."""
    conditions = []
    if selector.name:
        conditions.append(f"is named {selector.name!r}")
    if selector.labels:
        conditions.append("has labels that match label_selector")
    if selector.on_nodes:
        conditions.append("runs on or is pinned to a node that on_nodes selects")
    if selector.pinned_to:
        conditions.append("can run only on nodes that pinned_to selects")
    # Few clusters have DeploymentConfigs, so they are mentioned only to a user who has asked for them.
    kind_names = [kind.kind for kind in kinds if selector.kinds or kind.kind != "DeploymentConfig"]
    return f"no {' or '.join(kind_names)} in {place} {' and '.join(conditions) or 'was found'}"


def hint_for_component(selector: Selector, candidates: Index, catalog: Catalog) -> str:
    """Return what a component that matches none of its candidates may have meant."""
    names = [candidate["metadata"]["name"] for candidate in candidates.manifests]
    return (
        _hint_for_nodes(selector, catalog)
        or _hint_for_name(selector, candidates)
        or _hint_for_pod_labels(selector, candidates.manifests)
        or (f"there are {abridged(names)}" if names else "there are none at all")
    )


def hint_for_exclusion(selector: Selector, objects: Index, catalog: Catalog) -> str:
    """Return what an exclusion that matches none of its component's objects may have meant."""
    if hint := _hint_for_nodes(selector, catalog):
        return hint
    if selector.namespace_selector and not catalog.namespaces.matching(Selector(labels=selector.namespace_selector)):
        return f"no namespace matches; {_nearest_label(selector.namespace_selector, catalog.namespaces, 'namespaces')}"
    namesakes = objects.matching(selector)
    if namesakes and (selector.name or selector.labels):
        return f"did you mean {ObjectRef.of(namesakes[0])}?"
    if hint := _hint_for_name(selector, objects) or _hint_for_pod_labels(selector, objects.manifests):
        return hint
    if selector.labels and not namesakes:
        return _nearest_label(selector.labels, objects, "the selected objects")
    if selector.name or not objects.manifests:
        return f"the component selects {abridged(objects.words(NAME)) or 'nothing'}"
    kinds = dict.fromkeys(kind_of(manifest).kind for manifest in objects.manifests)
    return f"the component selects only {abridged(kinds)} in namespace {abridged(objects.words(NAMESPACE))}"


def _hint_for_nodes(selector: Selector, catalog: Catalog) -> str | None:
    for key, labels in selector.node_selectors.items():
        if not catalog.nodes.matching(Selector(labels=labels)):
            return f"no node matches {key}; {_nearest_label(labels, catalog.nodes, 'nodes')}"
    return None


def _hint_for_name(selector: Selector, objects: Index) -> str | None:
    if not selector.name or selector.name in objects.words(NAME):
        return None
    guess = nearest(selector.name, objects.words(NAME)) or next(objects.similar_words(NAME, selector.name), None)
    return f"did you mean {guess}?" if guess else None


def _hint_for_pod_labels(selector: Selector, manifests: Sequence[Manifest]) -> str | None:
    for manifest in manifests if selector.labels else ():
        if not is_workload(manifest) or selector.matches(manifest):
            continue
        pod_labels = dig(pod_template(manifest), "metadata", "labels")
        if pod_labels and selector_matches(selector.labels or {}, pod_labels):
            name = manifest["metadata"]["name"]
            return f"the pods of {name} do, but the selector is for the workload's own labels"
    return None


def _nearest_label(selector: LabelSelector, objects: Index, what: str) -> str:
    keys = [key for key in objects.words(None) if key not in (NAME, NAMESPACE)]
    labels = sorted(f"{key}={value}" for key in keys for value in objects.words(key))
    guess = nearest(selector_text(selector), labels)
    return f"did you mean {guess}?" if guess else f"{what} have {abridged(labels, 5) or 'no labels'}"
