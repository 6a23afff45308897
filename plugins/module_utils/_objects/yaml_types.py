"""Types the unquoted words of a manifest as kubectl does, whose YAML has more booleans and numbers than Ansible's."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Any

from .._schema.shapes import ANY, TEMPLATE, Shape, shape_of
from .._yaml import Unquoted, with_yaml_types
from .kinds import KINDS, is_workload

_BOOLEANS = {
    spelling: word in ("y", "yes", "on", "true")
    for word in ("y", "yes", "on", "true", "n", "no", "off", "false")
    for spelling in (word, word.title(), word.upper())
}
_NOT_TEXT = ("boolean", "integer", "file-mode")
_TEXTS = shape_of("{}string")


def typed_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    return _typed(_shape(manifest["kind"] if is_workload(manifest) else None), manifest)


@cache
def _shape(kind: str | None) -> Shape:
    """As much of a manifest's shape as is known without a cluster."""
    common = {"metadata": TEMPLATE.fields["metadata"], "data": _TEXTS, "stringData": _TEXTS}
    selector = Shape("map", element=shape_of("string"), fields=shape_of("LabelSelector").fields)
    fields = {"spec": Shape("struct", fields={"selector": selector})}
    if kind:
        shape = TEMPLATE
        for key in reversed(KINDS[kind].template_path):
            shape = Shape("struct", fields={key: shape, "selector": selector})
        fields = shape.fields
    return Shape("struct", fields={**fields, **common})


def _typed(shape: Shape, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _typed(shape.child(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(shape.item, item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    # Ansible's reading stands where it suits the field: kubectl would refuse `name: y`, and playbooks have it.
    usual = with_yaml_types(value)
    suits = shape is not ANY and isinstance(usual, str) != (shape.kind in _NOT_TEXT)
    return usual if suits else _as_kubectl_reads(str(value))


def _as_kubectl_reads(word: str) -> Any:
    if word in _BOOLEANS or not re.match(r"[-+.0-9]", word):
        return _BOOLEANS.get(word, word)
    digits = word.replace("_", "")
    if re.fullmatch(r"[-+]?0[0-7]{1,30}", digits):
        return int(digits, 8)
    if re.fullmatch(r"(?i)[-+]?(0|[1-9][0-9]{0,30}|0x[0-9a-f]{1,30}|0o[0-7]{1,30}|0b[01]{1,64})", digits):
        return int(digits, 0)
    if re.fullmatch(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", digits) and math.isfinite(float(digits)):
        return int(number) if (number := float(digits)).is_integer() and abs(number) < 2**63 else number
    return word
