"""Tells whether a pod or a pod template shows some changes, by what its fields mean.

Whatever the API server, admission or an operator has added is no mismatch, but a value that a change removes is.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._errors import PodspecError
from .._record.document import Document
from .._schema.changes import Change, path_text
from .._schema.quantity import parse_quantity
from .._schema.shapes import TEMPLATE, Shape
from .._wording import abridged

# The API server does not store these fields while they are false or zero.
_DROPPED_WHEN_ZERO = frozenset(
    ("hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "readOnly", "hostPort", "initialDelaySeconds")
)
# In a pod, the API server adds `matchLabelKeys` to the selector of such a term, which changes the term's identity.
_AFFINITY_TERMS = ("PodAffinityTerm", "WeightedPodAffinityTerm")
_ORDERED_LISTS = ("command", "args")


def unmet_changes(changes: Sequence[Change], pod: Any, shape: Shape = TEMPLATE) -> list[Change]:
    """Return the changes whose new value the pod lacks, or whose old value it still has."""
    document = Document(shape, pod)
    return [change for change in changes if not has_new_value(document, change) or has_old_value(document, change)]


def unmet_restorations(changes: Sequence[Change], pod: Any) -> list[Change]:
    """Return the changes that the pod does not show, where it is enough that an old value is gone.

    An operator may have a default of its own for a field that goes back to how it was.
    """
    document = Document(TEMPLATE, pod)

    def is_met(change: Change) -> bool:
        if _takes_something_away(document, change):
            return not has_old_value(document, change)
        return has_new_value(document, change)

    return [change for change in changes if not is_met(change)]


def has_new_value(document: Document, change: Change) -> bool:
    """Return whether the document has all of the value that the change sets. A removal sets nothing."""
    path, shape = change.path, document.shape_at(change.path)
    if change.after is None:
        return True
    if shape.name in _AFFINITY_TERMS and isinstance(path[-1], dict):
        return any(carries(shape, change.after, term) for term in document.get(path[:-1]) or ())
    if shape.name == "Toleration" and isinstance(change.after, dict) and document.get(path) is None:
        return any(_is_broader(toleration, change.after) for toleration in document.get(path[:-1]) or ())
    return _carries_at(document, change, change.after, document.get(path))


def has_old_value(document: Document, change: Change) -> bool:
    """Return whether the document still has a value that the change removes or replaces."""
    current = document.get(change.path)
    if current is None or not _takes_something_away(document, change):
        return False
    return _carries_at(document, change, change.before, current)


def carries(shape: Shape, expected: Any, actual: Any, key: str = "") -> bool:
    """Return whether `actual` means at least what `expected` does. `key` is the name of the field that holds them."""
    if expected is None:
        return True
    if shape.kind != "list":
        # Of a list's entries with the same identity, such as a variable that is given twice, the last one counts.
        expected, actual = _last_duplicate(shape, expected), _last_duplicate(shape, actual)
    if shape.name == "NodeSelector":
        return _is_as_narrow(shape, expected, actual)
    if isinstance(expected, dict):
        return _mapping_carries(shape, expected, actual)
    if isinstance(expected, list):
        return _list_carries(shape, expected, actual, key)
    return _scalar_means(shape, expected, actual, key)


def fields_text(changes: Sequence[Change]) -> str:
    """Return the fields of some changes for a message. It shows no value, since one may be a secret."""
    paths = (change.path[1:] if change.path[0] in ("spec", "metadata") else change.path for change in changes)
    return abridged(dict.fromkeys(map(path_text, paths)), 4)


def _is_broader(toleration: dict[str, Any], expected: dict[str, Any]) -> bool:
    """Tell whether a toleration covers all that the expected one does. Admission may merge one into a broader one."""
    has_same_value = expected.get("operator") != "Exists" and toleration.get("value") == expected.get("value")
    return (
        toleration.get("key") in (None, "", expected.get("key"))
        and toleration.get("effect") in (None, "", expected.get("effect"))
        and (toleration.get("operator") == "Exists" or has_same_value)
        and toleration.get("tolerationSeconds") == expected.get("tolerationSeconds")
    )


def _takes_something_away(document: Document, change: Change) -> bool:
    if change.before is None:
        return False
    return change.after is None or not _carries_at(document, change, change.before, change.after)


def _carries_at(document: Document, change: Change, expected: Any, actual: Any) -> bool:
    # An empty label or annotation is a value, while an empty field of a struct is the same as none.
    if actual is None and document.shape_at(change.path[:-1]).kind == "map":
        return False
    key = change.path[-1] if isinstance(change.path[-1], str) else ""
    return carries(document.shape_at(change.path), expected, actual, key)


def _last_duplicate(shape: Shape, value: Any) -> Any:
    return value[-1] if shape.kind == "struct" and isinstance(value, list) and value else value


def _is_as_narrow(shape: Shape, expected: Any, actual: Any) -> bool:
    """Tell whether required node affinity allows no node that the expected one would not. Terms are alternatives."""
    term_shape = shape.child("nodeSelectorTerms").item
    expected_terms = expected.get("nodeSelectorTerms") or []
    actual_terms = (actual or {}).get("nodeSelectorTerms") or []

    def is_expected(term: Any) -> bool:
        return any(carries(term_shape, expected_term, term) for expected_term in expected_terms)

    return not expected_terms or (bool(actual_terms) and all(map(is_expected, actual_terms)))


def _mapping_carries(shape: Shape, expected: dict[str, Any], actual: Any) -> bool:
    actual = {} if actual is None else actual
    if not isinstance(actual, dict):
        return False
    if shape.kind == "map" and any(key not in actual for key, value in expected.items() if value is not None):
        return False
    return all(carries(shape.child(key), value, actual.get(key), key) for key, value in expected.items())


def _list_carries(shape: Shape, expected: list[Any], actual: Any, key: str) -> bool:
    actual = [] if actual is None else actual
    if not isinstance(actual, list):
        return False
    if key == "values":
        return set(map(str, expected)) == set(map(str, actual))
    if key in _ORDERED_LISTS:
        return _is_subsequence(expected, actual)
    return all(any(carries(shape.item, entry, candidate) for candidate in actual) for entry in expected)


def _is_subsequence(expected: list[Any], actual: list[Any]) -> bool:
    matched = 0
    for word in actual:
        if matched < len(expected) and word == expected[matched]:
            matched += 1
    return matched == len(expected)


def _scalar_means(shape: Shape, expected: Any, actual: Any, key: str) -> bool:
    if actual is None:
        is_default_operator = key == "operator" and expected == "Equal"
        return expected == "" or is_default_operator or (not expected and key in _DROPPED_WHEN_ZERO)
    if shape.kind == "quantity":
        try:
            return parse_quantity(expected) == parse_quantity(actual)
        except PodspecError:
            return False
    if key == "image":
        return _is_same_image(str(expected), str(actual))
    return str(expected) == str(actual)


def _is_same_image(expected: str, actual: str) -> bool:
    """Admission may put a mirror in the registry's place, or pin the tag's digest, and the image stays the same."""
    if "@" not in expected:
        actual = actual.partition("@")[0]
    registry, slash, repository = expected.partition("/")
    names_a_registry = slash and ("." in registry or ":" in registry)
    return actual == expected or actual.endswith(f"/{repository if names_a_registry else expected}")
