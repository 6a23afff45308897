"""One checked Policy from the options, an existing file and the defaults, in that order of precedence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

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


def build_policy(options: Mapping[str, Any], src_text: str | None, openshift: Version | None) -> Policy:
    given = {
        field: (field, from_text(options.get(field), field)) for field in ("predicates", "priorities", "extenders")
    }
    weight = "hard_pod_affinity_symmetric_weight"
    sources = [
        {**given, "hardPodAffinitySymmetricWeight": (weight, options.get(weight))},
        {field: (f"src.{field}", value) for field, value in _file_fields(src_text).items()},
    ]
    # A list that a file leaves out stays out: the scheduler then uses its own defaults.
    if src_text is None or openshift:
        sources.append({field: (field, value) for field, value in default_lists(openshift).items()})
    policy: Policy = {"kind": "Policy", "apiVersion": "v1"}
    for field, read in _FIELDS.items():
        for path, value in (source[field] for source in sources if field in source):
            if not is_unset(value):
                policy[field] = read(value, path)
                break
    return policy


def _file_fields(src_text: str | None) -> dict[str, Any]:
    """Left unread, so that an option can stand in for a faulty list."""
    if src_text is None:
        return {}
    document = one_document(src_text, "src")
    if not isinstance(document, dict):
        found = "nothing" if document is None else type_name(document)
        raise PodspecError(f"src: the file holds {found}; give a file with kind: Policy")
    if document.get("kind") not in ("Policy", None):
        raise PodspecError(f"src: the file's kind is {str(document['kind'])[:80]!r}; give a file with kind: Policy")
    return mapping_of(dict.fromkeys(("kind", "apiVersion", *_FIELDS), lambda value, path: value))(document, "src")
