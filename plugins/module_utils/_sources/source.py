"""The interface through which settings reach an object's pods, wherever the object keeps them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._errors import Warn
from .._layers.settings import Settings
from .._objects.reference import Manifest, ObjectRef
from .._schema.changes import Change
from .._schema.shapes import ANY, TEMPLATE, Shape
from .coverage import Coverage


class ExpectedWorkload(NamedTuple):
    """A workload as it will be once an object is written: the object itself, or a workload that its operator makes."""

    # The name of the custom resource's part. It is empty if the workload is the object itself.
    part: str
    manifest: Manifest
    # If the operator will leave values on the workload that the resource has dropped, this names them and the fix.
    staying: str = ""
    # If the operator will crash instead of acting on the resource, this says why and gives the fix.
    operator_crash: str = ""
    # These are the changes that the write to the resource makes to a live workload's pod template.
    settings: Sequence[Change] | None = None


class Override(NamedTuple):
    """Another resource whose own values take the place of some of an object's."""

    by: ObjectRef
    # This is the object's view with those values in it, which is what the pods get.
    view: Any


class DaemonSetParts(NamedTuple):
    """The parts of a custom resource whose settings would reach a DaemonSet."""

    names: Sequence[str] = ()
    # These are the live workloads that stay where they are if those parts are left alone.
    workloads: Sequence[Manifest] = ()
    are_all_parts: bool = False


class PodSource:
    """Reads and writes the pod settings of one object. This base class stands for an object that has no pods.

    The methods take the object's manifest, or a copy of it that a plan has changed. The object's *view* is all of it
    that settings can reach. The undo record and the diff speak of paths in the view.
    """

    # The shape of the view.
    shape: Shape = ANY
    has_pods = False
    # The object may have pods, but nothing tells where.
    is_unknown = False
    # Warnings for whoever changes the object.
    caveats: Sequence[str] = ()
    # The shape of what `pod_templates` returns.
    template_shape: Shape = TEMPLATE
    # An operator's table says which workloads the object has.
    has_table = False

    def get(self, manifest: Manifest) -> Any:
        """Return the manifest's view."""
        return {}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        """Return a copy of the manifest that has this view."""
        return manifest

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        """Return a copy of the manifest with the settings merged into its pods."""
        return manifest

    def main_container(self, settings: Settings, *manifests: Manifest) -> str | None:
        """Return the main container to note in the undo record, taken from the first manifest that clearly has one."""
        return None

    def check_stored(self, base: Manifest, sent: Manifest, stored: Manifest, settings: Settings, warn: Warn) -> None:
        """Warn or raise if a dry run shows that the API server would drop a setting.

        `base` is the object without the settings, `sent` is the dry run's request, and `stored` is its answer.
        """

    def check_record(self, changes: Sequence[Change]) -> None:
        """Raise if these recorded changes cannot be taken off the object, so that no write forgets them."""

    def coverage(self, base: Manifest, settings: Settings, warn: Warn) -> Coverage | None:
        """Return which parts the settings reach, or None for an object that has no parts."""
        return None

    def daemon_set_parts(self, manifest: Manifest) -> DaemonSetParts:
        """Return the parts that cannot be set without moving a DaemonSet."""
        return DaemonSetParts()

    def outcome(
        self, result: Manifest, is_new: bool, warn: Warn, planned: Mapping[ObjectRef, Manifest] | None = None
    ) -> list[ExpectedWorkload]:
        """Return the workloads that the preflight must judge if the object becomes `result`.

        With `is_new`, that includes the parts that do not change. `planned` has the workloads that the same run writes
        directly.
        """
        return [ExpectedWorkload("", result)]

    def pod_templates(self, manifest: Manifest) -> dict[str, Any]:
        """Return each part's pod template, as far as the manifest decides it. A workload's part has the empty name."""
        return {}

    def labelled_workloads(self, manifest: Manifest) -> list[Manifest]:
        """Return the live workloads that an operator's table knows as the object's, whoever owns them."""
        return []

    def parts_of_workloads(self, manifest: Manifest, workloads: Sequence[Manifest]) -> dict[ObjectRef, list[str]]:
        """Return the parts that each of the object's workloads runs. One whose part cannot be told is left out."""
        return {}

    def kept_by_operator(self, manifest: Manifest, part: str, changes: Sequence[Change]) -> list[Change]:
        """Return those changes to a part's pod template that its operator is known not to carry out."""
        return []

    def overrides(self, result: Manifest, planned: Mapping[ObjectRef, Manifest]) -> list[Override]:
        """Return the resources that come between the object and some of its pods, as the run leaves them."""
        return []

    def why_not_judged(self, result: Manifest) -> list[str]:
        """Return why `outcome` leaves out pods that the object has or may have, each reason with its fix."""
        return []
