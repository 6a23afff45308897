"""A HelmRelease in a checkout, whose workloads get their settings through a post-renderer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from .._errors import PodspecError, Warn
from .._manifest_files.kustomize import BuildError
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .authorship import reminders_in
from .destination import Desired, Item
from .differences import differences
from .json_patch import patch_between
from .live_release import LiveRelease, with_defaults_marked
from .post_renderer import (
    Entry,
    entries_of,
    entry_for,
    existence_patch_for,
    is_own,
    json_patch_for,
    operations_for,
    owner_of_entry,
    patch_texts,
    post_rendered,
    with_entries,
)
from .reverse_patch import without_patch


class Release:
    """A HelmRelease as one owner sees it. Its `items` are the chart's workloads and custom resources."""

    def __init__(self, item: Item, live: LiveRelease, owner_key: str, warn: Warn) -> None:
        self.item, self.live = item, live
        self._owner_key = owner_key
        self.name = display_name(item.beneath)
        # Where the kustomization does not build, the cluster still shows the entries that it once rendered.
        self._entries = list(filter(owner_of_entry, entries_of(item.current or live.resource)))
        own = [entry for entry in self._entries if is_own(entry, owner_key)]
        self._own_entries = own
        self.is_installed = bool(live.objects) or not live.is_from_live_workloads
        self.reminders = {line for entry in own for text in patch_texts(entry) for line in reminders_in(text)}
        self._bare = [self._without_generated(workload) for workload in live.objects]
        if live.is_from_live_workloads:
            self._bare = list(map(with_defaults_marked, self._bare))
        earlier = self._entries[: self._entries.index(own[0])] if own else self._entries
        beneath = self._rendered(earlier, "another owner's post-renderer no longer fits, so run that owner first")
        if earlier and live.is_from_live_workloads:
            beneath = list(map(with_defaults_marked, beneath))
        self.items = [Item(item.file, *pair) for pair in zip(beneath, self._current(warn))]

    def wanted_resource(self, wanted: Sequence[Desired], warn: Warn) -> Desired:
        """Return the HelmRelease with an entry that gives each item what is wanted of it."""
        changed = [(item.beneath, own) for item, own in zip(self.items, wanted) if item.beneath != own.manifest]
        if not changed:
            return self._with_own([] if self.is_installed else self._own_entries)
        if self.live.is_from_live_workloads:
            warn(
                f"{self.name}: Helm's copy of the release cannot be read, so the patches are made from the live "
                "workloads. Where the chart spells a value differently, Flux will refuse them. To rule that out, grant "
                "list and get on the secrets in which Helm keeps the release"
            )
        namesakes = Counter((item.beneath["kind"], item.beneath["metadata"]["name"]) for item in self.items)
        patches = []
        for before, (after, read_fields, reminders) in changed:
            operations = patch_between(before, after, read_fields, is_reversible=True).operations
            patches.append(json_patch_for(before, operations, reminders))
            if namesakes[before["kind"], before["metadata"]["name"]] > 1:
                patches[-1]["target"]["namespace"] = before["metadata"].get("namespace") or "default"
        entry = entry_for(self._owner_key, [*patches, *self._existence_patches([before for before, _own in changed])])
        self._verify(entry, [own.manifest for own in wanted])
        return self._with_own([entry])

    def results(self, resource: Manifest) -> list[Manifest]:
        """Return what Flux will deploy for each item, once the HelmRelease is this one."""
        entries = list(filter(owner_of_entry, entries_of(resource)))
        if entries == self._entries and all(item.current for item in self.items):
            return [item.current or {} for item in self.items]
        problem = "another owner's post-renderer depends on what this run changes, so remove that owner's first"
        return self._rendered(entries, problem)

    def _with_own(self, entries: Sequence[Entry]) -> Desired:
        return Desired(with_entries(self.item.beneath, [*entries_of(self.item.beneath), *entries]))

    def _without_generated(self, workload: Manifest) -> Manifest:
        """Take off the generated entries that were deployed: the cluster's, or else those in the checkout."""
        deployed = list(filter(owner_of_entry, entries_of(self.live.resource)))
        namespace = workload["metadata"].get("namespace") or "default"
        taken_off = set()
        for entry in [*reversed(deployed), *reversed(self._entries)]:
            for operations in operations_for(entry, workload, namespace):
                if owner_of_entry(entry) not in taken_off and (bare := without_patch(workload, operations)):
                    workload = bare
                    taken_off.add(owner_of_entry(entry))
        return workload

    def _current(self, warn: Warn) -> Sequence[Manifest | None]:
        try:
            return post_rendered(self._bare, self._entries)
        except BuildError as error:
            # The release then holds an earlier entry, which nothing describes any more.
            if self._entries == list(filter(owner_of_entry, entries_of(self.live.resource))) and self._is_failing():
                raise PodspecError(
                    f"Flux has not deployed its post-renderer, so what the chart itself renders cannot be told "
                    f"({error}); revert the commit that changed it, and wait for Flux"
                ) from None
            warn(f"{self.name}: a generated post-renderer is stale, and does not fit the release: {error}")
            return [None] * len(self._bare)

    def _is_failing(self) -> bool:
        conditions = ((self.live.resource or {}).get("status") or {}).get("conditions") or ()
        return any(condition.get("type") == "Ready" and condition.get("status") != "True" for condition in conditions)

    def _existence_patches(self, workloads: Sequence[Manifest]) -> list[dict[str, str]]:
        """Return the patches that fail if a workload is gone. A workload that such a patch would alter gets none."""
        if self.live.is_from_live_workloads:
            # Such a patch must give the namespace as the chart does, which a live workload does not show.
            return []
        patches = list(map(existence_patch_for, workloads))
        results = post_rendered(workloads, [{"kustomize": {"patches": patches}}])
        return [patch for patch, old, new in zip(patches, workloads, results) if not any(differences(old, new))]

    def _verify(self, entry: Entry, wanted: Sequence[Manifest]) -> None:
        try:
            results = post_rendered([item.beneath for item in self.items], [entry])
        except BuildError as error:
            raise PodspecError(f"kustomize cannot apply the post-renderer: {error}") from None
        for expected, found in zip(wanted, results):
            for difference in differences(expected, found):
                raise PodspecError(
                    f"a post-renderer would leave {display_name(found)} with another {difference.place} than the "
                    "settings give; set that field in the chart's values"
                )

    def _rendered(self, entries: Sequence[Entry], problem: str) -> list[Manifest]:
        try:
            return post_rendered(self._bare, entries)
        except BuildError as error:
            raise PodspecError(f"{problem}: {error}") from None
