"""Reads the admission role's variables: which pods a policy acts on, and the defaults that it gives them."""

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
    """The pods that a policy acts on, and the node selector and tolerations that it gives them by default."""

    namespaces: list[str]
    label_selector: dict[str, Any]
    node_selector: dict[str, str]
    tolerations: list[dict[str, Any]]


def read_name(value: Any) -> str:
    """Return the policy's name, checked."""
    where = Where("admission_name")
    name = where.call(as_text, value).strip()
    if not is_dns_name(name):
        raise where.error(f"{name[:80]!r} cannot name a policy; use lower-case letters, digits, '-' and '.'")
    return name


def read_placement(request: dict[str, Any], warn: Warn) -> PolicyPlacement:
    """Return the checked placement that the role's variables ask for."""
    namespaces = _read_namespaces(request.get("namespaces"), warn)
    selector = request.get("label_selector")
    selector = {} if is_empty(selector) else read_label_selector(selector, Where("admission_label_selector"), warn)
    spec = _read_pod_spec(request.get("settings"), warn)
    return PolicyPlacement(namespaces, selector, spec.get("nodeSelector", {}), spec.get("tolerations", []))


def _read_namespaces(value: Any, warn: Warn) -> list[str]:
    """Return the names of the namespaces, sorted and without repeats."""
    where = Where("admission_namespaces")
    # Text that is not a YAML list holds names with commas or spaces between them.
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


def _read_pod_spec(value: Any, warn: Warn) -> dict[str, Any]:
    """Return the pod spec that the layers of `admission_settings` give when they are merged."""
    variable, reader = "admission_settings", LayerReader(warn)
    for where, layer in layer_mappings(reader, value, Where(variable)):
        _check_keys({key: item for key, item in layer.items() if key not in ("spec", "apiVersion", "kind")}, where)
        fragment = reader.parsed(layer.get("spec"), where.key("spec"))
        if isinstance(fragment, dict):
            _check_keys(fragment, where.key("spec"))
    _last_layer, merged_template = apply_layers({"spec": {}}, read_layers(value, variable, warn), warn)[-1]
    spec = merged_template["spec"]
    if not any(spec.values()):
        raise Where(variable).error(
            "give a node_selector or tolerations; to remove the policy, set admission_state: absent"
        )
    _check_toleration_keys(spec.get("tolerations", []), Where(variable, "spec.tolerations"))
    return spec


def _check_toleration_keys(tolerations: list[dict[str, Any]], where: Where) -> None:
    """Refuse a key that tolerations do not have. The API server would store the policy, and then refuse every pod."""
    known_keys = TOLERATIONS.item.fields
    unknown_keys = [key for toleration in tolerations for key in toleration if key not in known_keys]
    if unknown_keys:
        key = min(unknown_keys)
        raise where.error(f"unknown key {key!r}; {suggestion(key, known_keys)}")


def _check_keys(mapping: dict[Any, Any], where: Where) -> None:
    """Refuse any setting other than the node selector and the tolerations."""
    for key, value in mapping.items():
        if layer_key(key) == "unpin" and not is_empty(value):
            raise where.key(str(key)).error(
                "a policy only gives pods defaults, and removes nothing that they ask for; "
                "unpin their workloads with the workloads or helm role"
            )
        if layer_key(key) not in _FIELDS and not is_empty(value):
            guess = nearest(str(key), ("node_selector", "tolerations"), cutoff=0.8)
            hint = f" (did you mean {guess}?)" if guess else ""
            raise where.key(str(key)).error(
                f"a policy can set only node_selector and tolerations{hint}; for other settings use the workloads role"
            )
