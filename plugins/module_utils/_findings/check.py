"""How a task wants its changes checked before anything is written."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._objects.reference import ObjectRef
from .._text_enum import TextEnum
from .finding import Code, Finding, Stops


class Preflight(TextEnum):
    """The values of the option `preflight`."""

    STRICT = "strict"
    FAIL = "fail"
    WARN = "warn"
    SKIP = "skip"


_STOPPED_BY = {Preflight.STRICT: (Stops.UNDER_FAIL, Stops.UNDER_STRICT), Preflight.FAIL: (Stops.UNDER_FAIL,)}


def object_key(ref: ObjectRef) -> str:
    """Return a text that stands for the object as a mapping's key, which must be text to travel between hosts."""
    return f"{ref.group}/{ref}"


class Acceptance(NamedTuple):
    """One entry of the option `accept`."""

    # The entry as the user knows it, such as `workloads_accept[0]`.
    label: str
    code: Code
    # This is a `Selector`. An entry without one is for every object.
    selector: Any = None
    # The keys stand for the objects that the selector matches. `with_selected_objects` in the planner fills them in.
    selected: Mapping[str, bool] = {}

    def covers(self, ref: ObjectRef) -> bool:
        """Return whether the entry is for this object."""
        return self.selector is None or object_key(ref) in self.selected


class Check(NamedTuple):
    """The options of the preflight."""

    mode: Preflight
    # Messages name the option as the user sets it, such as `workloads_preflight`.
    option_name: str = "preflight"
    # These are the predictor's `Pool` records.
    node_pools: Sequence[Any] = ()
    deletes_stuck_pods: bool = False
    accept: Sequence[Acceptance] = ()
    # The task has `state: absent`, which only the loss of a ready pod stops.
    is_undo: bool = False
    # The run prints the findings that take pods down just before it writes, so they need no warning.
    announces_downtime: bool = False
    # The judged workloads will not be written at once, but in batches that keep to their disruption budgets.
    is_in_batches: bool = False

    @property
    def prefix(self) -> str:
        """What the user writes before an option's name, such as `workloads_`."""
        return self.option_name.removesuffix("preflight").removesuffix("fail_on")

    @property
    def accept_option_name(self) -> str:
        """The option `accept` as the user sets it, such as `workloads_accept`."""
        return f"{self.prefix}accept"

    def accepts(self, code: Code, ref: ObjectRef) -> bool:
        """Return whether findings with this code are accepted for one of the run's objects."""
        return any(entry.code is code and entry.covers(ref) for entry in self.accept)

    def with_accepted_marked(self, findings: Iterable[Finding], ref: ObjectRef) -> list[Finding]:
        """Return an object's findings, with those that are accepted marked so."""
        return [finding._replace(is_accepted=self.accepts(finding.code, ref)) for finding in findings]

    def only_for(self, refs: Iterable[ObjectRef]) -> Check:
        """Return the same check for some of the run's objects, so that a step does not carry the names of all."""
        keys = list(map(object_key, refs))
        entries = [
            entry._replace(selected={key: True for key in keys if key in entry.selected}) for entry in self.accept
        ]
        return self._replace(accept=entries)

    def is_stopped_by(self, finding: Finding) -> bool:
        """Return whether the finding stops the run."""
        return not finding.is_accepted and finding.kind.stops in _STOPPED_BY.get(self.mode, ())


NO_CHECK = Check(Preflight.SKIP)
