"""Holds GKE Autopilot's documented figures, and picks those that apply to a pod."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._layers.autopilot_key import COMPUTE_CLASSES
from .._objects.kinds import dig
from .._schema.quantity import parse_quantity
from .._schema.shapes import NODE_TERMS

Amounts = dict[str, Fraction]

CPU, MEMORY, STORAGE = "cpu", "memory", "ephemeral-storage"
CLASS_LABEL = "cloud.google.com/compute-class"
GENERAL_PURPOSE = "general-purpose"

# The figures are from https://cloud.google.com/kubernetes-engine/docs/concepts/autopilot-resource-requests
# Amounts are written as "CPU memory storage". A default is for one container, and the rest are for the whole pod.
# If the pod has the trait that a row is named after, that row overrules the rows above it.
_FIGURES: dict[str, dict[str, dict[str, str]]] = {
    GENERAL_PURPOSE: {
        "always": {
            "default": "500m 2Gi 1Gi",
            "minimum": "250m 512Mi 10Mi",
            "maximum": "30 110Gi 10Gi",
            "gib_per_cpu": "1 6.5",
            "cpu_step": "250m",
        },
        "bursting": {"minimum": "50m 52Mi 10Mi", "cpu_step": "1m"},
        "set apart": {"minimum": "500m 512Mi 10Mi"},
    },
    "Balanced": {
        "always": {
            "default": "500m 2Gi 1Gi",
            "minimum": "250m 512Mi 10Mi",
            "maximum": "222 851Gi 10Gi",
            "gib_per_cpu": "1 8",
            "cpu_step": "250m",
        },
        "bursting": {"cpu_step": "1m"},
        "set apart": {"default": "2 8Gi 1Gi", "minimum": "1 4Gi 10Mi"},
        "Intel": {"maximum": "126 823Gi 10Gi"},
    },
    "Scale-Out": {
        "always": {
            "default": "500m 2Gi 1Gi",
            "minimum": "250m 1Gi 10Mi",
            "maximum": "54 216Gi 10Gi",
            "gib_per_cpu": "4 4",
            "cpu_step": "250m",
        },
        # This is not GKE's step. It is the smallest step at which a ratio of exactly 1:4 gives whole bytes.
        "bursting": {"cpu_step": "125m"},
        "set apart": {"minimum": "500m 2Gi 10Mi"},
        "arm64": {"maximum": "43 172Gi 10Gi"},
    },
    "DaemonSet": {
        "always": {"default": "50m 100Mi 100Mi", "minimum": "10m 10Mi", "container_storage": "10Mi", "cpu_step": "1m"},
        "bursting": {"minimum": "1m 2Mi"},
    },
}
# These built-in classes of GKE have the general-purpose figures.
_GENERAL_CLASSES = ("autopilot", "autopilot-spot", "autopilot-arm", "autopilot-arm-spot")
_HARDWARE_LABELS = ("cloud.google.com/gke-accelerator", "cloud.google.com/gke-tpu-accelerator")
_SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
_INTEL_LABEL_PREFIX = "supported-cpu-platform.cloud.google.com/Intel"
_RESERVED_KEY = re.compile(r"(.*\.)?(kubernetes\.io|k8s\.io|gke\.io|cloud\.google\.com)/.*")


class Rules(NamedTuple):
    """The figures that Autopilot applies to one pod.

    Attributes:
        name: The compute class, or `DaemonSet`.
        bursting: Whether a limit may be above its request.
        default: What a container gets if it asks for nothing.
        minimum: The least that the whole pod may ask for.
        maximum: The most that the whole pod may ask for.
        bytes_per_cpu: The least and the greatest ratio of memory to CPU. It is empty if any ratio is allowed.
        cpu_step: The pod's CPU must be a multiple of this amount.
        least_container_storage: The least ephemeral storage that one container may ask for.
    """

    name: str
    bursting: bool
    default: Amounts
    minimum: Amounts
    maximum: Amounts
    bytes_per_cpu: list[Fraction]
    cpu_step: Fraction
    least_container_storage: Fraction


def rules_for(template: dict[str, Any], kind: str, options: dict[str, Any], warn: Warn) -> Rules | None:
    """Return the rules for the pods of this kind of workload, or None if their compute class has no figures here."""
    node_labels = _required_node_labels(template)
    name = "DaemonSet" if kind == "DaemonSet" else _compute_class(node_labels, options.get("compute_class"), warn)
    if name is None:
        return None
    has_trait = {
        "always": True,
        "bursting": bool(options.get("bursting")),
        "set apart": _is_set_apart(template, node_labels),
        "Intel": any(key.startswith(_INTEL_LABEL_PREFIX) for key in node_labels),
        "arm64": node_labels.get("kubernetes.io/arch") == {"arm64"},
    }
    figures: dict[str, str] = {}
    for trait, row in _FIGURES[name].items():
        if has_trait[trait]:
            figures.update(row)
    return Rules(
        name=name,
        bursting=has_trait["bursting"],
        default=_amounts(figures["default"]),
        minimum=_amounts(figures["minimum"]),
        maximum=_amounts(figures.get("maximum", "")),
        bytes_per_cpu=[parse_quantity(gib) * 2**30 for gib in figures.get("gib_per_cpu", "").split()],
        cpu_step=parse_quantity(figures["cpu_step"]),
        least_container_storage=parse_quantity(figures.get("container_storage", 0)),
    )


def _amounts(figure: str) -> Amounts:
    return dict(zip((CPU, MEMORY, STORAGE), map(parse_quantity, figure.split())))


def _compute_class(node_labels: dict[str, set[str]], option: str | None, warn: Warn) -> str | None:
    """Return the class to size the pod for: the `compute_class` option, or else the class that the pod selects."""
    label_values = node_labels.get(CLASS_LABEL, ())
    selected = sorted({GENERAL_PURPOSE if name in _GENERAL_CLASSES else name for name in label_values})
    selected_with_figures = [name for name in selected if name in COMPUTE_CLASSES]
    if option:
        if selected_with_figures and option not in selected_with_figures:
            raise PodspecError(
                f"compute_class is {option}, but the pod selects {selected_with_figures[0]}; leave compute_class out"
            )
        if option != GENERAL_PURPOSE and not selected:
            warn(f"compute_class only sizes a pod. To run it on {option}, add node_selector: {CLASS_LABEL}={option}")
        return option
    if len(selected) == 1 and selected_with_figures:
        return selected[0]
    classes_or_hardware = selected or [key for key in _HARDWARE_LABELS if key in node_labels]
    if classes_or_hardware:
        selection = " or ".join(classes_or_hardware)
        warn(f"a pod that selects {selection} is left as it is; to size it anyway, give compute_class")
        return None
    return GENERAL_PURPOSE


def _required_node_labels(template: dict[str, Any]) -> dict[str, set[str]]:
    """Return the values that the pod accepts for each node label that its selector or required affinity names."""
    labels: dict[str, set[str]] = {}
    for term in dig(template, "spec", *NODE_TERMS) or ():
        for expression in dig(term, "matchExpressions") or ():
            if dig(expression, "operator") == "In":
                labels.setdefault(str(expression.get("key")), set()).update(map(str, expression.get("values") or ()))
    selector = dig(template, "spec", "nodeSelector")
    if isinstance(selector, dict):
        labels.update({key: {str(value)} for key, value in selector.items()})
    return labels


def _is_set_apart(template: dict[str, Any], node_labels: dict[str, set[str]]) -> bool:
    """Return whether the pod uses workload separation, anti-affinity or extended duration, which raise its minimums."""
    tolerations = dig(template, "spec", "tolerations") or ()
    is_separated = any(_asks_for_separation(toleration, node_labels) for toleration in tolerations)
    # A preferred rule counts too. GKE refuses a pod below the minimum, and does not say that such a rule is exempt.
    anti_affinity = dig(template, "spec", "affinity", "podAntiAffinity")
    has_anti_affinity = isinstance(anti_affinity, dict) and any(anti_affinity.values())
    has_extended_duration = dig(template, "metadata", "annotations", _SAFE_TO_EVICT) == "false"
    return is_separated or has_anti_affinity or has_extended_duration


def _asks_for_separation(toleration: Any, node_labels: dict[str, set[str]]) -> bool:
    """Return whether the pod both tolerates and selects a key of the user's own, which gets it separate nodes."""
    key = str(dig(toleration, "key"))
    if key not in node_labels or _RESERVED_KEY.fullmatch(key):
        return False
    return toleration.get("operator") == "Exists" or str(toleration.get("value") or "") in node_labels[key]
