"""What a run says about each object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._predict.result import VERDICTS, Finding, Placement
from .._schema.changes import Change
from .._sources.coverage import Coverage
from .diffs import Diff, diff_of, field_of

WRITTEN = ("changed", "created", "restored", "deleted")


class Row(NamedTuple):
    ref: ObjectRef
    api_version: str
    action: str  # One of WRITTEN, or unchanged, failed, not_started, rolled_back or unconfirmed.
    fields: Sequence[str] = ()
    diff: Diff | None = None
    placements: dict[str, Placement] = {}  # By part. A workload's one part has no name.
    problem: str = ""  # What went wrong and how to mend it, in one line.
    coverage: Coverage | None = None  # For a custom resource.
    batch: int | None = None
    note: str = ""  # What is no failure and still worth a line, such as pods that stay.
    pods: dict[str, int] | None = None  # After a wait: how many run on which pool.
    deleted_pods: Sequence[str] = ()
    may_keep_old_pods: bool = False  # So its pods are looked at, even in a run that does not wait.

    @classmethod
    def of(cls, manifest: Manifest, action: str, changes: Sequence[Change] = ()) -> Row:
        ref, shown = ObjectRef.of(manifest), [change for change in changes if not change.is_bookkeeping]
        diff = diff_of(ref, shown, is_new=action == "created") if action in WRITTEN else None
        return cls(ref, manifest.get("apiVersion", ""), action, list(dict.fromkeys(map(field_of, shown))), diff)

    def failed(self, problem: object) -> Row:
        return self._replace(action="failed", problem=" ".join(str(problem).removeprefix(f"{self.ref}: ").split()))

    def placed(self, placements: dict[str, Placement]) -> Row:
        row = self._replace(placements=placements)
        refusals = dict.fromkeys(each.refusal for each in placements.values() if each.refusal)
        return row.failed(" ".join(refusals)) if refusals else row

    def not_started(self) -> Row:
        return self._replace(action="not_started") if self.action in WRITTEN else self

    def after_rollback(self, result: Row) -> Row:
        """`result` is the row of the write that was to take this one's back."""
        if result.action in ("failed", "unconfirmed"):
            state = "may still have" if result.action == "unconfirmed" else "still has"
            problem = f"It {state} the new settings, since the rollback failed: {result.problem}"
            action = "unconfirmed" if result.action == "unconfirmed" else self.action
            return self._replace(action=action, problem=_sentences(self.problem, problem))
        return self._replace(action="rolled_back", pods=None, problem=_sentences(self.problem, result.problem))

    def after_wait_for_old_pods(self, cause: str) -> Row:
        failure = self.problem and f"It is rolled back, but its old pods do not run again: {self.problem}"
        return self._replace(problem=_sentences(cause, failure))

    @property
    def verdict(self) -> str | None:
        """The worst of its parts'."""
        return max((each.verdict for each in self.placements.values()), key=VERDICTS.index, default=None)

    @property
    def findings(self) -> list[Finding]:
        """A custom resource's each start with their part."""
        return [
            Finding(code, f"{part}: {message}" if part else message)
            for part, placement in self.placements.items()
            for code, message in placement.findings
        ]

    def parts(self) -> dict[str, Any]:
        if not self.coverage:
            return {}
        parts, left, unreached = self.coverage
        admission = [
            {"pods": pods, "admission_namespaces": [self.ref.namespace], "admission_label_selector": labels}
            for pods, labels in unreached
        ]
        return {"parts": list(parts), "parts_left": list(left), "unreached": admission}

    def result(self) -> dict[str, Any]:
        return {
            "api_version": self.api_version,
            "kind": self.ref.kind,
            "namespace": self.ref.namespace,
            "name": self.ref.name,
            "action": self.action,
            "fields": list(self.fields),
            "verdict": self.verdict,
            "nodes": sorted({node for each in self.placements.values() for node in each.nodes}),
            "findings": [finding._asdict() for finding in self.findings],
            "pools": sorted({pool for each in self.placements.values() for pool in each.pools}),
            **self.parts(),
            **({"batch": self.batch} if self.batch else {}),
            **({"pods": self.pods} if self.pods is not None else {}),
            **({"deleted_pods": list(self.deleted_pods)} if self.deleted_pods else {}),
            **({"msg": _sentences(self.problem, self.note)} if self.problem or self.note else {}),
        }


def _sentences(*parts: str) -> str:
    *first, last = [part for part in parts if part] or [""]
    return " ".join([*(f"{part.rstrip('.')}." for part in first), last])
