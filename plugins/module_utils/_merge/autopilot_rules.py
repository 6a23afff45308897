"""GKE Autopilot's documented figures, and which of them hold for a pod."""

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

# From https://cloud.google.com/kubernetes-engine/docs/concepts/autopilot-resource-requests
# Amounts are "CPU memory storage". A default is for one container, and the rest for the whole pod.
# Rows named after a trait of the pod overrule `always`, later over earlier.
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
        # Not GKE's step, but the smallest for which exactly 1:4 is a whole number of bytes.
        "bursting": {"cpu_step": "125m"},
        "set apart": {"minimum": "500m 2Gi 10Mi"},
        "arm64": {"maximum": "43 172Gi 10Gi"},
    },
    "DaemonSet": {
        "always": {"default": "50m 100Mi 100Mi", "minimum": "10m 10Mi", "container_storage": "10Mi", "cpu_step": "1m"},
        "bursting": {"minimum": "1m 2Mi"},
    },
}
# GKE's built-in classes for the general-purpose platform.
_GENERAL_CLASSES = ("autopilot", "autopilot-spot", "autopilot-arm", "autopilot-arm-spot")
_HARDWARE_LABELS = ("cloud.google.com/gke-accelerator", "cloud.google.com/gke-tpu-accelerator")
_INTEL_LABELS = "supported-cpu-platform.cloud.google.com/Intel"
_RESERVED_KEY = re.compile(r"(.*\.)?(kubernetes\.io|k8s\.io|gke\.io|cloud\.google\.com)/.*")


class Rules(NamedTuple):
    name: str
    bursting: bool
    default: Amounts
    minimum: Amounts
    maximum: Amounts
    bytes_per_cpu: list[Fraction]  # The least and the most; empty where no ratio holds.
    cpu_step: Fraction
    container_storage: Fraction


def rules_for(template: dict[str, Any], kind: str, options: dict[str, Any], warn: Warn) -> Rules | None:
    """None for a pod whose class has no figures here."""
    wanted = _wanted_labels(template)
    name = "DaemonSet" if kind == "DaemonSet" else _compute_class(wanted, options.get("compute_class"), warn)
    if name is None:
        return None
    traits = {
        "always": True,
        "bursting": bool(options.get("bursting")),
        "set apart": _is_set_apart(template, wanted),
        "Intel": any(key.startswith(_INTEL_LABELS) for key in wanted),
        "arm64": wanted.get("kubernetes.io/arch") == {"arm64"},
    }
    figures = {key: text for trait, row in _FIGURES[name].items() if traits[trait] for key, text in row.items()}

    def numbers(key: str) -> list[Fraction]:
        return [parse_quantity(word) for word in figures.get(key, "").split()]

    default, minimum, maximum = (
        dict(zip((CPU, MEMORY, STORAGE), numbers(key))) for key in ("default", "minimum", "maximum")
    )
    return Rules(
        name,
        traits["bursting"],
        default,
        minimum,
        maximum,
        bytes_per_cpu=[gib * 2**30 for gib in numbers("gib_per_cpu")],
        cpu_step=parse_quantity(figures["cpu_step"]),
        container_storage=parse_quantity(figures.get("container_storage", 0)),
    )


def _compute_class(wanted: dict[str, set[str]], given: str | None, warn: Warn) -> str | None:
    selected = sorted({GENERAL_PURPOSE if name in _GENERAL_CLASSES else name for name in wanted.get(CLASS_LABEL, ())})
    known = [name for name in selected if name in COMPUTE_CLASSES]
    if given and known and given not in known:
        raise PodspecError(f"compute_class is {given}, but the pod selects {known[0]}; leave compute_class out")
    if given and given != GENERAL_PURPOSE and not selected:
        warn(f"compute_class only sizes a pod. To run it on {given}, add node_selector: {CLASS_LABEL}={given}")
    if given or (len(selected) == 1 and known):
        return given or known[0]
    if special := selected or [key for key in _HARDWARE_LABELS if key in wanted]:
        warn(f"a pod that selects {' or '.join(special)} is left as it is; to size it anyway, give compute_class")
        return None
    return GENERAL_PURPOSE


def _wanted_labels(template: dict[str, Any]) -> dict[str, set[str]]:
    """The node labels that the pod asks for, by selector or by required affinity."""
    wanted: dict[str, set[str]] = {}
    for term in dig(template, "spec", *NODE_TERMS) or ():
        for expression in dig(term, "matchExpressions") or ():
            if dig(expression, "operator") == "In":
                wanted.setdefault(str(expression.get("key")), set()).update(map(str, expression.get("values") or ()))
    selector = dig(template, "spec", "nodeSelector")
    return {**wanted, **{key: {str(value)} for key, value in (selector if isinstance(selector, dict) else {}).items()}}


def _is_set_apart(template: dict[str, Any], wanted: dict[str, set[str]]) -> bool:
    """Workload separation, pod anti-affinity or extended duration."""
    anti_affinity = dig(template, "spec", "affinity", "podAntiAffinity")
    is_separated = any(
        (key := str(dig(toleration, "key"))) in wanted
        and not _RESERVED_KEY.fullmatch(key)
        and (toleration.get("operator") == "Exists" or str(toleration.get("value") or "") in wanted[key])
        for toleration in dig(template, "spec", "tolerations") or ()
    )
    return (
        is_separated
        # GKE refuses such a pod below the minimum, and does not say that a preferred rule is exempt.
        or (isinstance(anti_affinity, dict) and any(anti_affinity.values()))
        or dig(template, "metadata", "annotations", "cluster-autoscaler.kubernetes.io/safe-to-evict") == "false"
    )
