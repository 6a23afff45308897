"""Describes a layer's `autopilot` key, which is either a switch or a mapping of options."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError
from .._schema.shapes import Shape, shape_of
from .._yaml import as_boolean

COMPUTE_CLASSES = ("general-purpose", "Balanced", "Scale-Out")
AUTOPILOT = Shape(
    "struct",
    "Autopilot",
    fields={"bursting": shape_of("boolean"), "compute_class": shape_of("|".join(COMPUTE_CLASSES))},
)


def read_switch(value: Any) -> bool:
    """Return whether an `autopilot` key that is not a mapping turns Autopilot on."""
    switch = as_boolean(value.strip()) if isinstance(value, str) else value
    if not isinstance(switch, bool):
        raise PodspecError("expected true, false or a mapping such as {bursting: true, compute_class: Balanced}")
    return switch
