"""What a policy is for: which pods, and the defaults that they get."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .._errors import Warn
from .._layers.layers import is_empty, layer_key, layer_mappings, read_layers
from .._layers.reader import LayerReader
from .._layers.scalars import as_text
from .._layers.where import Where
from .._merge.stack import apply_layers
from .._schema.labels import is_dns_name
from .._schema.shapes import POD_SPEC, shape_of
from .._selection.label_selector import read_label_selector
from .._wording import nearest, suggestion, type_name

TOLERATIONS = POD_SPEC.fields["tolerations"]
_FIELDS = ("nodeSelector", "tolerations")
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"


class PolicyPlacement(NamedTuple):
    namespaces: list[str]
    label_selector: dict[str, Any]
    node_selector: dict[str, str]
    tolerations: list[dict[str, Any]]


def read_name(value: Any) -> str:
    where = Where("admission_name")
    name = where.call(as_text, value).strip()
    if not is_dns_name(name):
        raise where.error(f"{name[:80]!r} cannot name a policy; use lower-case letters, digits, '-' and '.'")
    return name


def read_placement(request: dict[str, Any], warn: Warn) -> PolicyPlacement:
    namespaces, selector = _namespaces(request.get("namespaces"), warn), request.get("label_selector")
    selector = {} if is_empty(selector) else read_label_selector(selector, Where("admission_label_selector"), warn)
    spec = _pod_spec(request.get("settings"), warn)
    return PolicyPlacement(namespaces, selector, spec.get("nodeSelector", {}), spec.get("tolerations", []))


def _namespaces(value: Any, warn: Warn) -> list[str]:
    where = Where("admission_namespaces")
    if isinstance(value, str) and not value.lstrip().startswith(("[", "- ")):
        value = value.replace(",", " ").split()
    value = LayerReader(warn).parsed(value, where)
    if is_empty(value) or not isinstance(value, list):
        got = "nothing" if is_empty(value) else type_name(value)
        raise where.error(f"expected the names of namespaces, such as [awx, eda]; got {got}")
    names = sorted({name.strip() for name in LayerReader(warn).read(shape_of("[]string"), value, where)})
    for name in names:
        if not re.fullmatch(_DNS_LABEL, name):
            raise where.error(f"{name[:80]!r} is not the name of a namespace; list each by its name, with no patterns")
        if name.startswith("kube-"):
            raise where.error(f"{name} holds the cluster's own pods, which a mistake here would stop; leave it out")
    return names


def _pod_spec(value: Any, warn: Warn) -> dict[str, Any]:
    variable, reader = "admission_settings", LayerReader(warn)
    for where, layer in layer_mappings(reader, value, Where(variable)):
        _check_keys({key: item for key, item in layer.items() if key not in ("spec", "apiVersion", "kind")}, where)
        if isinstance(fragment := reader.parsed(layer.get("spec"), where.key("spec")), dict):
            _check_keys(fragment, where.key("spec"))
    spec = apply_layers({"spec": {}}, read_layers(value, variable, warn), warn)[-1][1]["spec"]
    if not any(spec.values()):
        raise Where(variable).error(
            "give a node_selector or tolerations; to remove the policy, set admission_state: absent"
        )
    # The API server stores such a policy, and then refuses every pod.
    if unknown := {key for each in spec.get("tolerations", ()) for key in each} - TOLERATIONS.item.fields.keys():
        key = min(unknown)
        raise Where(variable, "spec.tolerations").error(
            f"unknown key {key!r}; {suggestion(key, TOLERATIONS.item.fields)}"
        )
    return spec


def _check_keys(mapping: dict[Any, Any], where: Where) -> None:
    for key, value in mapping.items():
        if layer_key(key) not in _FIELDS and not is_empty(value):
            guess = nearest(str(key), ("node_selector", "tolerations"), cutoff=0.8)
            raise where.key(str(key)).error(
                f"a policy can set only node_selector and tolerations{f' (did you mean {guess}?)' if guess else ''}; "
                "for other settings use the workloads role"
            )
