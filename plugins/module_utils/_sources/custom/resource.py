"""A custom resource as a source of pods: the one merge, run on each part and written back to its fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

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
from ..source import ExpectedWorkload
from .layout import Layout, Part
from .losses import PRUNED, Loss, report
from .merging import Merged, merge_part
from .parts import own_layers
from .pods import pod_of, values_for
from .view import Values, View, meaning, values_of
from .workloads import workloads_of

_INHERITABLE = ("nodeSelector", "tolerations", "affinity")


class CustomResource(View):
    has_pods = True

    def __init__(
        self, live: Manifest, layout_of: Callable[[Manifest], Layout], context: Context, is_bundled: bool
    ) -> None:
        super().__init__(live, layout_of)
        self._context, self._is_bundled, self._name = context, is_bundled, display_name(live)
        self.caveats = layout_of(live).caveats

    def check_record(self, changes: Sequence[Change]) -> None:
        for field in self.layout_of(self._live).fields:
            if any(is_within(change.path, ("spec", *field.path)) for change in changes):
                meaning(field, self._live.get("spec") or {})

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        if settings.is_empty:
            return manifest
        layout, tell = self.layout_of(manifest), self._named(warn)
        if settings.strategy:
            tell("its operator chooses how its pods are replaced, so strategy is left out")
        try:
            merged = self._merged(manifest, settings, tell)
            if not settings.is_recorded:  # Another owner's settings had their hearing in its own run.
                self._report(manifest, merged, [], tell)
            values = values_for(layout, self._values(manifest), {name: each.pod for name, each in merged.items()})
            result = self.with_values(manifest, values)
        except PodspecError as error:
            raise PodspecError(f"{self._name}: {error}") from None
        for message in _hidden_values(layout, merged):
            tell(message)
        return result

    def check_stored(self, base: Manifest, sent: Manifest, stored: Manifest, settings: Settings, warn: Warn) -> None:
        """The API server prunes what the installed CRD has no place for, such as a GPU, without a word."""
        wanted, kept = self._values(sent), self._values(stored)
        # It also fills in defaults, which nothing checks before the operator makes a pod of them.
        for field in (each for each in self.layout_of(sent).fields if each.shape.name == "ResourceRequirements"):
            if kept.get(field.name) not in (None, wanted.get(field.name)):
                steps = [("the settings", wanted.get(field.name)), ("the CRD's default", kept[field.name])]
                check_requests_fit(steps, f"spec.{field.name}")
        pruned = [
            (slot.part, (*slot.path, *change.path[1:]))
            for field in self.layout_of(sent).fields
            for change in changes_between(field.shape, kept.get(field.name), wanted.get(field.name), (field.name,))
            if change.after is not None and not change.is_bookkeeping
            for slot in field.slots
        ]
        merged = self._merged(base, settings, no_warning) if pruned else {}
        losses = [merged[part].loss(path, PRUNED) for part, path in pruned if part in merged]
        if ours := [loss for loss in losses if loss.layer]:
            self._report(base, merged, ours, self._named(warn))

    def coverage(self, base: Manifest, settings: Settings, warn: Warn) -> Coverage:
        layout, own = self.layout_of(base), self._own_layers(base, settings)
        merged = self._merged(base, settings, no_warning)
        for part, plain in zip(self._parts(base), layout.parts):
            if settings.layers and part.obstacle != plain.obstacle:
                self._named(warn)(f"the {part.name} pod goes without: {part.obstacle}")
        reached = [name for name, each in merged.items() if each.pod != each.before or not each.losses]
        return Coverage(reached, [part.name for part in layout.parts if part.name not in own], layout.unreached)

    def layer_at(self, base: Manifest, settings: Settings) -> Callable[[Path], str]:
        """Tells which layer has the last word on a path in what `get` returns."""
        fields, merged = self.layout_of(base).fields, self._merged(base, settings, no_warning)

        def layer(path: Path) -> str:
            field = next(each for each in fields if is_within(path[1:], each.path))
            inside = path[1 + len(field.path) :]
            found = (merged[part].layer_at((*slot, *inside))[0] for part, slot in field.slots if part in merged)
            return next(filter(None, found), "the operator")

        return layer

    def outcome(
        self, result: Manifest, is_new: bool, warn: Warn, planned: Mapping[ObjectRef, Manifest] | None = None
    ) -> list[ExpectedWorkload]:
        layout, old, new = self.layout_of(result), self._values(self._live), self._values(result)
        pods = {part.name: (pod_of(layout, part, old), pod_of(layout, part, new)) for part in layout.parts}
        starting = [part.name for part in self._parts(result) if is_new and not (part.switch or part.obstacle)]
        moving = {name: pair for name, pair in pods.items() if pair[0] != pair[1] or name in starting}
        resource = {**result, "metadata": self._live["metadata"]}
        return workloads_of(resource, layout, moving, self._context, planned or {}, self._named(warn))

    def _values(self, manifest: Manifest) -> Values:
        return values_of(self.layout_of(manifest).fields, manifest.get("spec") or {})

    def _parts(self, manifest: Manifest) -> list[Part]:
        """With the obstacles that only the cluster can tell."""
        layout = self.layout_of(manifest)
        needs = layout.database.required_by if layout.database else {}
        if layout.database and needs and self._context.has_external_database(manifest, layout.database.secret):
            return [part._replace(obstacle=needs.get(part.name, "")) for part in layout.parts]
        return list(layout.parts)

    def _own_layers(self, manifest: Manifest, settings: Settings) -> dict[str, list[Layer]]:
        return own_layers(self._parts(manifest), settings.parts, settings.is_recorded)

    def _merged(self, manifest: Manifest, settings: Settings, warn: Warn) -> dict[str, Merged]:
        layout, values, own = self.layout_of(manifest), self._values(manifest), self._own_layers(manifest, settings)
        merged = {}
        for part in (each for each in layout.parts if each.name in own and (settings.layers or own[each.name])):
            for field, slot in layout.slots_of(part.name):
                if not slot:  # It holds the whole pod, so nothing can be done without it.
                    meaning(field, manifest.get("spec") or {})
            pod = pod_of(layout, part, values)
            merged[part.name] = merge_part(layout, part, pod, settings.layers, own[part.name], warn)
        return merged

    def _report(self, manifest: Manifest, merged: dict[str, Merged], pruned: list[Loss], warn: Warn) -> None:
        if merged:
            report(
                [*(loss for each in merged.values() for loss in each.losses), *pruned], merged, warn, self._is_bundled
            )
            return
        parts = self._parts(manifest)
        reasons = list(dict.fromkeys(part.obstacle for part in parts if part.obstacle))
        if absent := abridged(part.name for part in parts if not part.obstacle):
            reasons.insert(0, f"it has no block for {absent}, and one may switch a component on; name it in `parts`")
        problem = f"no part of it can be set: {'; '.join(reasons) or 'it holds no pod template'}"
        if not self._is_bundled:
            raise PodspecError(problem)
        warn(problem)

    def _named(self, warn: Warn) -> Warn:
        return lambda message: warn(f"{self._name}: {message}")


def _hidden_values(layout: Layout, merged: dict[str, Merged]) -> Iterator[str]:
    """Operators differ in what an inner part's field does to the outer one, and a schema does not tell."""
    for part in (each for each in layout.parts if each.name in merged and each.outer):
        inner, outer = merged[part.name], merged.get(part.outer)
        for key in _INHERITABLE:
            if (
                outer
                and dig(outer.before, "spec", key)
                and dig(inner.pod, "spec", key)
                and not dig(inner.before, "spec", key)
            ):
                yield (
                    f"{part.name} gets its own {key}, which the operator may use in place of that of {part.outer}; "
                    "if its pods need those values too, add them to the settings"
                )
