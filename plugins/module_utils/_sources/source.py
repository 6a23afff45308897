"""Where an object keeps its pods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._errors import Warn
from .._layers.settings import Settings
from .._objects.reference import Manifest, ObjectRef
from .._schema.changes import Change
from .._schema.shapes import ANY, Shape
from .coverage import Coverage


class ExpectedWorkload(NamedTuple):
    """A workload as it will be once an object is written: the object itself, or one that its operator makes."""

    part: str  # Empty for the object itself.
    manifest: Manifest
    staying: str = ""  # What the operator will leave on it although the resource has dropped it, and the fix.
    operator_crash: str = ""  # Why the operator will crash instead of making this workload, and the fix.


class PodSource:
    """Made for one object, and takes it or a plan's copy of it. This base class is for an object with no pods."""

    shape: Shape = ANY  # Of what `get` returns.
    has_pods = False
    is_unknown = False  # It may have pods, but nothing tells where.
    caveats: Sequence[str] = ()  # What whoever changes the object should know.

    def get(self, manifest: Manifest) -> Any:
        """All that settings can reach, as the undo record and the diff speak of it."""
        return {}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        """A copy of the manifest that holds this view in place of what `get` returned."""
        return manifest

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        return manifest

    def main_container(self, settings: Settings, *manifests: Manifest) -> str | None:
        """What to remember as the main container: that of the first manifest that leaves no doubt."""
        return None

    def check_stored(self, base: Manifest, sent: Manifest, stored: Manifest, settings: Settings, warn: Warn) -> None:
        """Speaks up if a dry run shows that the API server would drop a setting. `base` is without the settings."""

    def check_record(self, changes: Sequence[Change]) -> None:
        """Raises if these recorded changes cannot be taken off, since they must not be forgotten either."""

    def coverage(self, base: Manifest, settings: Settings, warn: Warn) -> Coverage | None:
        """For an object that has parts."""
        return None

    def outcome(
        self, result: Manifest, is_new: bool, warn: Warn, planned: Mapping[ObjectRef, Manifest] | None = None
    ) -> list[ExpectedWorkload]:
        """What the preflight must judge. `planned` has the workloads that the same run writes directly."""
        return [ExpectedWorkload("", result)]
