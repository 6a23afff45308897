"""The goal of `apply`: an object has an owner's settings, or has them no longer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._merge.containers import containers_of
from .._objects.kinds import is_workload, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._record.record import Owner
from .._selection.selection import SelectedObject
from .._selection.selector import Selector
from .._sources.bundle import is_bundle
from .._sources.context import Context
from .._sources.registry import source_of
from .edit import Edit
from .owner_edit import Target, owner_edit

_NO_SETTINGS = Settings([])


class SettingsGoal(NamedTuple):
    """An owner's settings for one object, in place of that owner's earlier ones."""

    ref: ObjectRef
    api_version: str
    owner: Owner
    # Without settings, the owner leaves the object.
    settings: Settings | None = None
    definition: Manifest | None = None
    # The object only came along with other workloads, so a setting that it has no place for is no error.
    is_bundled: bool = False
    # The goal applies only while these selectors match the object's name and labels.
    selected_by: Sequence[Selector] = ()
    # If the task names no owner, this is the option with which it could.
    unset_owner_option: str = ""

    @property
    def is_undo(self) -> bool:
        """Whether the goal only takes settings back. Emptied settings do that too."""
        return not self.definition and (self.settings is None or self.settings.is_empty)

    def edit(self, access: ClusterAccess, context: Context, live: Manifest | None) -> Edit | None:
        """Return the edit that gives the object these settings, or None if it is gone or no longer selected."""
        manifest = self.definition or live
        if not manifest or not all(selector.matches(manifest) for selector in self.selected_by):
            return None
        target = Target(live, self.definition, self.settings, self.is_bundled, self.unset_owner_option)
        return owner_edit(access, context, self.owner, target)._replace(live=live, is_undo=self.is_undo)


def settings_goals(
    selected: Sequence[SelectedObject], owner: Owner, defaults: Sequence[Layer], context: Context
) -> list[SettingsGoal]:
    """Return the goals that give the selected objects the defaults, with their components' settings on top."""
    settings = [item.settings_over(defaults) for item in selected]
    # Telling a bundle may take the schemas of custom kinds, which a run without settings does not need.
    has_settings = any(item.definition and not own.is_empty for item, own in zip(selected, settings))
    is_bundled = has_settings and is_bundle([item.manifest for item in selected], context)
    return [
        SettingsGoal(
            item.ref,
            item.api_version,
            owner,
            _for_definition(own, item.definition, context) if item.definition else own,
            item.definition,
            is_bundled and item.definition is not None,
            item.selectors,
        )
        for item, own in zip(selected, settings)
    ]


def _for_definition(settings: Settings, definition: Manifest, context: Context) -> Settings:
    if settings.is_empty or not source_of(definition, context).has_pods:
        return _NO_SETTINGS
    containers = containers_of(pod_template(definition), "containers") if is_workload(definition) else []
    if len(containers) != 1:
        return settings
    # A definition's only container stays the main one when someone adds a sidecar to the live workload.
    main_container = Layer("the definition", {"container": containers[0]["name"]})
    return settings._replace(layers=[main_container, *settings.layers])
