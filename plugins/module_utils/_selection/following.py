"""`owned`: which custom resource is set in place of a workload that an operator makes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from .._cluster.ownership import is_unread as is_unread_owner
from .._errors import Warn
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.registry import source_of


class Following:
    def __init__(
        self, mode: str, context: Context, warn: Warn, owners_of_excluded: Callable[[], set[ObjectRef]]
    ) -> None:
        self._mode, self._context, self._warn = mode, context, warn
        self._owners_of_excluded = cache(owners_of_excluded)
        self.left_alone: dict[ObjectRef, str] = {}  # With the reason, for their pods.

    def target(self, resources: Sequence[Manifest]) -> Manifest | None:
        """Among a workload's owners, from the nearest to the topmost. None if they are left alone."""
        top = ObjectRef.of(resources[-1])
        if self._mode != "follow":
            self.left_alone[top] = f"{top} owns it, and `owned` is {self._mode}"
            return None
        readable = [each for each in resources if not is_unread_owner(each)]
        settable = [each for each in readable if source_of(each, self._context).has_pods]
        if not settable:
            is_unread = len(readable) < len(resources)
            reason = "these credentials may not read it" if is_unread else "it has no field for a pod's settings"
            self._leave_alone(top, f"{reason}; use owned: patch, or the admission role")
        elif ObjectRef.of(settable[-1]) in self._owners_of_excluded():
            self._leave_alone(ObjectRef.of(settable[-1]), "setting it would also move a workload that is excluded")
        else:
            return settable[-1]
        return None

    def _leave_alone(self, ref: ObjectRef, reason: str) -> None:
        self.left_alone[ref] = f"{ref} owns it, and {reason}"
        self._warn(f"{ref} and its workloads are left as they are: {reason}")
