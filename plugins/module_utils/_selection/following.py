"""`owned`: which custom resource is set in place of a workload that an operator makes."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.kinds import WORKLOAD_KINDS
from .._cluster.ownership import is_unread
from .._errors import Warn
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.registry import source_of
from .components import Component, Owned
from .exclusions import Exclusions


class Following:
    """Leads from one component's workloads to the resources to set, and notes what must be left alone."""

    def __init__(self, component: Component, context: Context, warn: Warn) -> None:
        self._component = component
        self._context = context
        self._warn = warn
        # The values say why the pods of these resources and workloads are not moved.
        self.left_alone: dict[ObjectRef, str] = {}
        # The user has been told that these resources stay as they are, so `prune` must not restore them either.
        self.protected: set[ObjectRef] = set()

    def resource_to_set(self, resources: Sequence[Manifest]) -> Manifest | None:
        """Return the topmost of a workload's owners that has fields for pods, or None if they are left alone."""
        top = ObjectRef.of(resources[-1])
        if self._component.owned is not Owned.FOLLOW:
            self.left_alone[top] = f"{top} owns it, and `owned` is {self._component.owned}"
            return None
        for resource in reversed(resources):
            if not is_unread(resource) and source_of(resource, self._context).has_pods:
                return resource
        is_forbidden = any(map(is_unread, resources))
        reason = "these credentials may not read it" if is_forbidden else "it has no field for a pod's settings"
        self._leave_alone(top, f"{reason}; use owned: patch, or the admission role")
        return None

    def without_excluded_workloads(
        self, resources: list[Manifest], exclusions: Exclusions, owners_of_excluded: set[ObjectRef]
    ) -> list[Manifest]:
        """Return the resources that own no excluded workload. Setting one of the others would move that workload."""
        if not exclusions:
            return resources
        groups = [self._workloads_that_would_move(resource) for resource in resources]
        remaining = []
        for resource, is_excluded in zip(resources, exclusions.are_excluded(groups)):
            ref = ObjectRef.of(resource)
            if is_excluded or ref in owners_of_excluded:
                self._leave_alone(ref, "setting it would also move a workload that is excluded")
            else:
                remaining.append(resource)
        return remaining

    def parts_to_leave_alone(self, resource: Manifest) -> Sequence[str] | None:
        """Return the parts whose settings would reach a DaemonSet, or None if the whole resource is left alone."""
        ref, reader = ObjectRef.of(resource), self._context.reader
        if reader.is_live and reader.list_objects("DaemonSet", ref.namespace) is None:
            reason = "these credentials may not list DaemonSets, to see whether it has one that `all` must leave out"
            self._leave_alone(ref, f"{reason}; grant that, or select it by kind and name")
            return None
        parts = source_of(resource, self._context).daemon_set_parts(resource)
        if parts.are_all_parts and not self._component.settings.parts:
            reason = "its fields also reach a DaemonSet, which `all` leaves out; to set it, select it by kind and name"
            self._leave_alone(ref, reason)
            return None
        for workload in parts.workloads:
            if workload["kind"] != "DaemonSet":
                reason = f"the fields of {ref} for it also reach a DaemonSet, which `all` leaves out"
            else:
                reason = f"{ObjectRef.of(workload)} owns it, and `all` leaves out DaemonSets unless `kind` names them"
            self.left_alone[ObjectRef.of(workload)] = reason
        return parts.names

    def _workloads_that_would_move(self, resource: Manifest) -> list[Manifest]:
        workloads = self._context.ownership.workloads_of(resource)
        if leaves_out_daemon_sets(self._component):
            return [workload for workload in workloads if workload["kind"] != "DaemonSet"]
        return workloads

    def _leave_alone(self, ref: ObjectRef, reason: str) -> None:
        self.left_alone[ref] = f"{ref} owns it, and {reason}"
        self.protected.add(ref)
        self._warn(f"{ref} and its workloads are left as they are: {reason}")


def leaves_out_daemon_sets(component: Component) -> bool:
    """Return whether the component says `all`, and its `kind` does not name DaemonSets."""
    selector = component.selector
    return selector.is_all and not any(map(WORKLOAD_KINDS["DaemonSet"].is_called, selector.kinds))
