"""Builds one checked Policy from the module's options, an existing file and the defaults."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._wording import type_name
from .entries import read_predicate, read_priority
from .extenders import read_extender
from .presets import default_lists
from .values import boolean, from_text, integer_in, is_unset, list_of, mapping_of, one_document
from .versions import Version

Policy = dict[str, Any]

_FIELDS = {
    "predicates": list_of(read_predicate, may_be_empty=True),
    "priorities": list_of(read_priority, may_be_empty=True),
    "extenders": list_of(read_extender, may_be_empty=True),
    "hardPodAffinitySymmetricWeight": integer_in(0, 100),
    "alwaysCheckAllPredicates": boolean,
}


class _Candidate(NamedTuple):
    """A value for a field of the Policy, not yet checked, with the path by which errors name it."""

    path: str
    value: Any


def build_policy(options: Mapping[str, Any], src_text: str | None, openshift: Version | None) -> Policy:
    """Return a checked Policy. Each field comes from the options, or else the source file, or else the defaults."""
    option_fields, file_fields = _option_fields(options), _file_fields(options.get("src"), src_text)
    sources = [
        option_fields,
        {field: _Candidate(f"src.{field}", value) for field, value in file_fields.items()},
    ]
    # A list that a file leaves out stays out, so that the scheduler goes on using its own defaults.
    if src_text is None or openshift:
        sources.append({field: _Candidate(field, value) for field, value in default_lists(openshift).items()})
    policy: Policy = {"kind": "Policy", "apiVersion": "v1"}
    for field, read in _FIELDS.items():
        for source in sources:
            candidate = source.get(field)
            if candidate and not is_unset(candidate.value):
                policy[field] = read(candidate.value, candidate.path)
                break
    return policy


def _option_fields(options: Mapping[str, Any]) -> dict[str, _Candidate]:
    """Return the values that the module's options give for the Policy's fields."""
    candidates = {
        field: _Candidate(field, from_text(options.get(field), field))
        for field in ("predicates", "priorities", "extenders")
    }
    weight_option = "hard_pod_affinity_symmetric_weight"
    candidates["hardPodAffinitySymmetricWeight"] = _Candidate(weight_option, options.get(weight_option))
    return candidates


def _file_fields(src: str | None, src_text: str | None) -> dict[str, Any]:
    """Return the fields of the source file. Their values are not checked yet, so an option can replace a faulty one."""
    if src_text is None:
        return {}
    document = one_document(src_text, f"src: {src}" if src else "src")
    if not isinstance(document, dict):
        content = "nothing" if document is None else type_name(document)
        raise PodspecError(f"src: the file holds {content}; give a file with kind: Policy")
    if document.get("kind") not in ("Policy", None):
        raise PodspecError(f"src: the file's kind is {str(document['kind'])[:80]!r}; give a file with kind: Policy")
    read_keys = mapping_of(dict.fromkeys(("kind", "apiVersion", *_FIELDS), _unchecked))
    return read_keys(document, "src")


def _unchecked(value: Any, path: str) -> Any:
    return value
