"""Gives types to the unquoted scalars of a manifest.

kubectl's YAML has more booleans and numbers than Ansible's, such as `y` and `1e3`. A scalar is read as Ansible reads
it where that suits its field, and as kubectl reads it everywhere else.
"""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Any

from .._schema.shapes import ANY, TEMPLATE, Shape, shape_of
from .._yaml import Unquoted, with_yaml_types
from .kinds import KINDS, is_workload

_KUBECTL_BOOLEANS = {
    spelling: word in ("y", "yes", "on", "true")
    for word in ("y", "yes", "on", "true", "n", "no", "off", "false")
    for spelling in (word, word.title(), word.upper())
}
_NON_TEXT_KINDS = ("boolean", "integer", "file-mode")
_TEXT_MAP = shape_of("{}string")
# Depending on the kind, a selector is either a LabelSelector or a plain mapping of labels.
_SELECTOR = Shape("map", element=shape_of("string"), fields=shape_of("LabelSelector").fields)


def typed_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of the manifest in which every `Unquoted` is a boolean, a number or plain text."""
    return _typed(_manifest_shape(manifest["kind"] if is_workload(manifest) else None), manifest)


@cache
def _manifest_shape(workload_kind: str | None) -> Shape:
    """Return as much of a manifest's shape as is known without a cluster."""
    if workload_kind:
        shape = TEMPLATE
        for key in reversed(KINDS[workload_kind].template_path):
            shape = Shape("struct", fields={key: shape, "selector": _SELECTOR})
        own_fields = shape.fields
    else:
        own_fields = {"spec": Shape("struct", fields={"selector": _SELECTOR})}
    common_fields = {"metadata": TEMPLATE.fields["metadata"], "data": _TEXT_MAP, "stringData": _TEXT_MAP}
    return Shape("struct", fields={**own_fields, **common_fields})


def _typed(shape: Shape, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _typed(shape.child(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(shape.item, item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    # Playbooks may have `name: y`, which works in Ansible although kubectl would read a boolean and refuse it.
    as_ansible_reads = with_yaml_types(value)
    field_takes_text = shape.kind not in _NON_TEXT_KINDS
    if shape is not ANY and isinstance(as_ansible_reads, str) == field_takes_text:
        return as_ansible_reads
    return _as_kubectl_reads(str(value))


def _as_kubectl_reads(word: str) -> Any:
    if word in _KUBECTL_BOOLEANS:
        return _KUBECTL_BOOLEANS[word]
    if not re.match(r"[-+.0-9]", word):
        return word
    digits = word.replace("_", "")
    if re.fullmatch(r"[-+]?0[0-7]{1,30}", digits):
        return int(digits, 8)
    if re.fullmatch(r"(?i)[-+]?(0|[1-9][0-9]{0,30}|0x[0-9a-f]{1,30}|0o[0-7]{1,30}|0b[01]{1,64})", digits):
        return int(digits, 0)
    if re.fullmatch(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", digits) and math.isfinite(float(digits)):
        number = float(digits)
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return word
