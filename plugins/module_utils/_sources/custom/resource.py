"""A custom resource as a source of pods: the one merge, run on each part and written back to the resource's fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..._errors import PodspecError, Warn, no_warning
from ..._layers.layers import Layer
from ..._layers.settings import Settings
from ..._merge.limits import check_requests_fit
from ..._objects.kinds import dig, display_name
from ..._objects.reference import Manifest, ObjectRef
from ..._schema.changes import Change, Path, changes_between, is_within
from ..._wording import abridged
from ..context import Context
from ..coverage import Coverage
from ..source import DaemonSetParts, ExpectedWorkload, Override
from .daemon_sets import daemon_set_parts
from .database import has_external_database
from .layout import Crash, Layout, Part, Slot
from .losses import PRUNED, Loss, report_losses
from .matching import match_workloads
from .merging import MergedPart, merge_part
from .parts import own_layers
from .paths import value_in, with_value
from .pods import pod_of, values_for
from .relation import NO_RELATION, Relation
from .view import Values, View, read_field, values_of
from .workloads import PodChange, expected_workloads, is_ignored_removal, neighbours_of, why_left_out

_INHERITABLE = ("nodeSelector", "tolerations", "affinity")


class CustomResource(View):
    """The pod source of a custom resource whose layout is known."""

    has_pods = True

    def __init__(
        self,
        live: Manifest,
        layout_of: Callable[[Manifest], Layout],
        context: Context,
        is_bundled: bool,
        relation: Relation = NO_RELATION,
    ) -> None:
        super().__init__(live, layout_of)
        self._context, self._is_bundled, self._name = context, is_bundled, display_name(live)
        self._relation = relation
        self.caveats = layout_of(live).caveats
        self.has_table = any(part.labels for part in layout_of(live).parts)

    def check_record(self, changes: Sequence[Change]) -> None:
        """Raise if a field that has recorded changes can no longer be read."""
        for field in self.layout_of(self._live).fields:
            if any(is_within(change.path, ("spec", *field.path)) for change in changes):
                read_field(field, self._live.get("spec") or {})

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        """Return the resource with the settings merged into each of its parts."""
        if settings.is_empty:
            return manifest
        layout, warn = self.layout_of(manifest), self._with_name(warn)
        if settings.strategy:
            warn("its operator chooses how its pods are replaced, so strategy is left out")
        try:
            merged = self._merged_parts(manifest, settings, warn)
            # Recorded settings are another owner's, and their losses were reported in that owner's own run.
            if not settings.is_recorded:
                self._report_losses(manifest, merged, [], warn)
            pods = {name: part.pod for name, part in merged.items()}
            result = self.with_values(manifest, values_for(layout, self._values(manifest), pods))
        except PodspecError as error:
            raise PodspecError(f"{self._name}: {error}") from None
        for message in _hidden_value_warnings(layout, merged):
            warn(message)
        self._warn_of_crash(result, warn)
        return self._with_live_blocks_kept(result)

    def check_stored(self, base: Manifest, sent: Manifest, stored: Manifest, settings: Settings, warn: Warn) -> None:
        """Report the settings that the API server pruned in silence, such as a GPU that the CRD has no place for."""
        self._check_defaulted_resources(sent, stored)
        pruned = self._pruned_slots(sent, stored)
        if not pruned:
            return
        merged = self._merged_parts(base, settings, no_warning)
        losses = [merged[slot.part].loss(slot.path, PRUNED) for slot in pruned if slot.part in merged]
        if losses_of_layers := [loss for loss in losses if loss.layer]:
            self._report_losses(base, merged, losses_of_layers, self._with_name(warn))

    def coverage(self, base: Manifest, settings: Settings, warn: Warn) -> Coverage:
        """Return which parts the settings reach, and warn of the parts that an external database keeps them from."""
        layout, parts_to_set = self.layout_of(base), self._own_layers(base, settings)
        if settings.layers:
            for name, obstacle in self._database_obstacles(base).items():
                self._with_name(warn)(f"the {name} pod goes without: {obstacle}")
        merged = self._merged_parts(base, settings, no_warning)
        reached = [name for name, part in merged.items() if part.pod != part.before or not part.losses]
        left = [part.name for part in layout.parts if part.name not in parts_to_set]
        with_daemon_sets = [name for name in settings.parts_left_alone if name in parts_to_set and name not in merged]
        return Coverage(reached, left, layout.unreached, with_daemon_sets)

    def daemon_set_parts(self, manifest: Manifest) -> DaemonSetParts:
        """Return the parts that cannot be set without moving a DaemonSet."""
        return daemon_set_parts(manifest, self._parts(manifest), self._context.ownership.workloads_of(manifest))

    def origin_of(self, base: Manifest, settings: Settings) -> Callable[[Path], tuple[str, str]]:
        """Return a function that gives, for a path in the view, the layer with the last word and its arithmetic."""
        fields, merged = self.layout_of(base).fields, self._merged_parts(base, settings, no_warning)

        def origin(path: Path) -> tuple[str, str]:
            field = next(field for field in fields if is_within(path[1:], field.path))
            within_field = path[1 + len(field.path) :]
            for slot in field.slots:
                if slot.part in merged and (edit := merged[slot.part].last_edit((*slot.path, *within_field))):
                    return edit.layer, edit.arithmetic
            return "the operator", ""

        return origin

    def outcome(
        self, result: Manifest, is_new: bool, warn: Warn, planned: Mapping[ObjectRef, Manifest] | None = None
    ) -> list[ExpectedWorkload]:
        """Return the workloads that the operator will make or change once the resource is `result`."""
        layout, warn = self.layout_of(result), self._with_name(warn)
        old_values, new_values = self._values(self._live), self._values(result)
        starting = [part.name for part in self._parts(result) if is_new and part.is_set_by_default]
        changes = {}
        for part in layout.parts:
            pods = PodChange(pod_of(layout, part, old_values), pod_of(layout, part, new_values))
            if pods.before != pods.after or part.name in starting:
                changes[part.name] = pods
        resource = {**result, "metadata": self._live["metadata"]}
        workloads = expected_workloads(resource, layout, changes, self._context, planned or {})
        crash = self._crash_on(result)
        if crash and crash.is_certain and workloads:
            # One finding stops the whole resource, so the other workloads need not repeat it.
            return [workloads[0]._replace(operator_crash=crash.message), *workloads[1:]]
        if crash:
            warn(crash.message)
        return workloads

    def pod_templates(self, manifest: Manifest) -> dict[str, Any]:
        """Return each part's pod template, as far as the resource's fields decide it."""
        layout, values = self.layout_of(manifest), self._values(manifest)
        return {part.name: pod_of(layout, part, values) for part in layout.parts}

    def labelled_workloads(self, manifest: Manifest) -> list[Manifest]:
        """Return the workloads of the resource's namespace that have the labels of one of its parts."""
        layout = self.layout_of(manifest)
        matches = match_workloads(manifest, layout.parts, neighbours_of(manifest, layout, self._context), ())
        return [workload for workloads in matches.by_part.values() for workload in workloads]

    def parts_of_workloads(self, manifest: Manifest, workloads: Sequence[Manifest]) -> dict[ObjectRef, list[str]]:
        """Return the parts that each workload runs, as its labels or its name tell."""
        running = [part for part in self.layout_of(manifest).parts if part.runs]
        names: dict[ObjectRef, list[str]] = {}
        for name, own_workloads in match_workloads(manifest, running, workloads, workloads).by_part.items():
            for workload in own_workloads:
                names.setdefault(ObjectRef.of(workload), []).append(name)
        return names

    def kept_by_operator(self, manifest: Manifest, part: str, changes: Sequence[Change]) -> list[Change]:
        """Return the removals that an operator which only patches the part's workload leaves undone."""
        layout = self.layout_of(manifest)
        for patched in layout.parts:
            if patched.name == part and patched.patched_fields:
                pod = pod_of(layout, patched, self._values(manifest))
                return [change for change in changes if is_ignored_removal(patched, change, pod)]
        return []

    def why_not_judged(self, result: Manifest) -> list[str]:
        """Return why `outcome` leaves out some of the resource's workloads."""
        resource = self._as_stored(result)
        reasons = list(why_left_out(resource, self.layout_of(result), self._context))
        overridden, reader = self._relation.overridden, self._context.reader
        if overridden and reader.is_live and overridden(resource, self._context, {}) is None:
            reasons.append(
                f"{self._relation.others} {reader.why_unread}, so it is not known whether one of them overrides the "
                "settings. To fix: grant that right."
            )
        return reasons

    def overrides(self, result: Manifest, planned: Mapping[ObjectRef, Manifest]) -> list[Override]:
        """Return the resources whose values take the place of this one's in some of its pods."""
        if not self._relation.overridden:
            return []
        overridden = self._relation.overridden(self._as_stored(result), self._context, planned) or {}
        return [Override(ref, self.get(manifest)) for ref, manifest in overridden.items()]

    def _as_stored(self, result: Manifest) -> Manifest:
        """Return the stored resource, whose metadata and status lead to other objects, with the result's spec."""
        return {**self._live, "spec": result.get("spec") or {}}

    def _with_live_blocks_kept(self, result: Manifest) -> Manifest:
        """Return the result with the live blocks that it lacks only because another resource has their values now.

        One run may give both resources the same settings. The second run must then not take the blocks away again.
        """
        if not self._relation.inherit:
            return result
        spec = result.get("spec") or {}
        for field in self.layout_of(result).fields:
            hiding_block = field.fallback.hidden_by if field.fallback else ()
            for depth in range(1, len(hiding_block) + 1):
                if value_in(spec, hiding_block[:depth]) is None:
                    spec = with_value(
                        spec, hiding_block[:depth], value_in(self._live.get("spec"), hiding_block[:depth])
                    )
        with_blocks = {**result, "spec": spec}
        return with_blocks if spec and self._values(with_blocks) == self._values(result) else result

    def _values(self, manifest: Manifest) -> Values:
        return values_of(self.layout_of(manifest).fields, manifest.get("spec") or {})

    def _database_obstacles(self, manifest: Manifest) -> Mapping[str, str]:
        """Return the parts that cannot be set because the database is external, each with the reason."""
        database = self.layout_of(manifest).database
        if not database or not database.obstacles_if_external:
            return {}
        return database.obstacles_if_external if has_external_database(manifest, database.secret, self._context) else {}

    def _parts(self, manifest: Manifest) -> list[Part]:
        """Return the layout's parts, with the obstacles that only the cluster can tell."""
        obstacles = self._database_obstacles(manifest)
        parts = self.layout_of(manifest).parts
        return [part._replace(obstacle=obstacles.get(part.name, part.obstacle)) for part in parts]

    def _own_layers(self, manifest: Manifest, settings: Settings) -> dict[str, list[Layer]]:
        return own_layers(self._parts(manifest), settings, self.layout_of(manifest).absent_parts)

    def _merged_parts(self, manifest: Manifest, settings: Settings, warn: Warn) -> dict[str, MergedPart]:
        """Merge the layers into the pod of every part that gets any."""
        layout, values = self.layout_of(manifest), self._values(manifest)
        layers_by_part = self._own_layers(manifest, settings)
        merged = {}
        for part in layout.parts:
            shared_layers = [] if part.name in settings.parts_left_alone else settings.layers
            if part.name not in layers_by_part or not (shared_layers or layers_by_part[part.name]):
                continue
            for field, pod_path in layout.slots_of(part.name):
                # A field that holds the whole pod must be readable, or there is nothing to merge into.
                if not pod_path:
                    read_field(field, manifest.get("spec") or {})
            pod = pod_of(layout, part, values)
            merged[part.name] = merge_part(layout, part, pod, shared_layers, layers_by_part[part.name], warn)
        return merged

    def _report_losses(self, manifest: Manifest, merged: dict[str, MergedPart], pruned: list[Loss], warn: Warn) -> None:
        if merged:
            losses = [loss for part in merged.values() for loss in part.losses]
            report_losses([*losses, *pruned], merged, warn, is_lenient=self._is_bundled)
        elif self._is_bundled:
            warn(_why_no_part_is_set(self._parts(manifest)))
        else:
            raise PodspecError(_why_no_part_is_set(self._parts(manifest)))

    def _check_defaulted_resources(self, sent: Manifest, stored: Manifest) -> None:
        """Raise if a request or a limit that the CRD fills in contradicts the settings."""
        sent_values, stored_values = self._values(sent), self._values(stored)
        for field in self.layout_of(sent).fields:
            sent_value, stored_value = sent_values.get(field.name), stored_values.get(field.name)
            if field.shape.name == "ResourceRequirements" and stored_value not in (None, sent_value):
                history = [("the settings", sent_value), ("the CRD's default", stored_value)]
                check_requests_fit(history, f"spec.{field.name}")

    def _pruned_slots(self, sent: Manifest, stored: Manifest) -> list[Slot]:
        """Return the places in the pods whose values were sent but not stored."""
        sent_values, stored_values = self._values(sent), self._values(stored)
        pruned = []
        for field in self.layout_of(sent).fields:
            sent_value, stored_value = sent_values.get(field.name), stored_values.get(field.name)
            for change in changes_between(field.shape, stored_value, sent_value, (field.name,)):
                # A value that was stored differently has not been pruned. The preflight reports it as overridden.
                if change.before is None and not change.is_bookkeeping:
                    pruned += [Slot(slot.part, (*slot.path, *change.path[1:])) for slot in field.slots]
        return pruned

    def _crash_on(self, manifest: Manifest) -> Crash | None:
        layout = self.layout_of(manifest)
        if not layout.crash_on:
            return None
        values = self._values(manifest)
        return layout.crash_on([pod_of(layout, part, values) for part in layout.parts])

    def _warn_of_crash(self, result: Manifest, warn: Warn) -> None:
        """Warn of a crash of the operator, unless it is for the preflight: a certain crash that a write would cause."""
        crash = self._crash_on(result)
        if crash and not (crash.is_certain and self._values(result) != self._values(self._live)):
            warn(crash.message)

    def _with_name(self, warn: Warn) -> Warn:
        """Return a function that warns with the resource's name in front."""
        return lambda message: warn(f"{self._name}: {message}")


def _why_no_part_is_set(parts: Sequence[Part]) -> str:
    reasons = list(dict.fromkeys(part.obstacle for part in parts if part.obstacle))
    if without_block := abridged(part.name for part in parts if not part.obstacle):
        reasons.insert(
            0, f"it has no block for {without_block}, and adding one could start new pods; name it in `parts`"
        )
    return f"no part of it can be set: {'; '.join(reasons) or 'it holds no pod template'}"


def _hidden_value_warnings(layout: Layout, merged: dict[str, MergedPart]) -> Iterator[str]:
    """Warn of each inner part that gets its first value in a field that its outer part also has.

    Operators differ in whether the inner value then hides the outer one, and a schema does not tell.
    """
    for part in layout.parts:
        if part.name not in merged or part.outer not in merged:
            continue
        inner, outer = merged[part.name], merged[part.outer]
        for key in _INHERITABLE:
            gets_first_value = dig(inner.pod, "spec", key) and not dig(inner.before, "spec", key)
            if gets_first_value and dig(outer.before, "spec", key):
                yield (
                    f"{part.name} gets its own {key}, which the operator may use in place of that of {part.outer}; "
                    "if its pods need those values too, add them to the settings"
                )
