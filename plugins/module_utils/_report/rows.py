"""What a run says about each object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._placement.result import Placement
from .._schema.changes import Change
from .._sources.coverage import Coverage
from .diffs import Diff, diff_of, field_of

WRITTEN = ("changed", "created", "restored", "deleted")


class Row(NamedTuple):
    ref: ObjectRef
    api_version: str
    action: str  # One of WRITTEN, or unchanged, failed, not_started or unconfirmed.
    fields: Sequence[str] = ()
    diff: Diff | None = None
    placements: dict[str, Placement] = {}  # By part. A workload's one part has no name.
    problem: str = ""  # What went wrong and how to mend it, in one line.
    coverage: Coverage | None = None  # For a custom resource.

    @classmethod
    def of(cls, manifest: Manifest, action: str, changes: Sequence[Change] = ()) -> Row:
        ref, shown = ObjectRef.of(manifest), [change for change in changes if not change.is_bookkeeping]
        diff = diff_of(ref, shown, is_new=action == "created") if action in WRITTEN else None
        return cls(ref, manifest.get("apiVersion", ""), action, list(dict.fromkeys(map(field_of, shown))), diff)

    def failed(self, problem: object) -> Row:
        return self._replace(action="failed", problem=" ".join(str(problem).removeprefix(f"{self.ref}: ").split()))

    def not_started(self) -> Row:
        return self._replace(action="not_started") if self.action in WRITTEN else self

    @property
    def verdict(self) -> str | None:
        """The worst of its parts'."""
        verdicts = {each.verdict for each in self.placements.values()}
        return next((each for each in ("unschedulable", "unknown", "fits") if each in verdicts), None)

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
            "findings": [finding._asdict() for each in self.placements.values() for finding in each.findings],
            "pools": sorted({pool for each in self.placements.values() for pool in each.pools}),
            **self.parts(),
            **({"msg": self.problem} if self.problem else {}),
        }
