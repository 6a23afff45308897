"""What placement_info says of each workload, and of what it could not judge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..._findings.finding import Code, Finding, by_gravity
from ..._findings.placement import Verdict
from ..._predict.model import Pod
from ..._predict.predict import Judged
from ..._report.results import finding_result, prediction_result


class Subject(NamedTuple):
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"


class Skipped(NamedTuple):
    reason: str
    kind: str | None = None
    namespace: str | None = None
    name: str | None = None
    file: str | None = None

    @property
    def label(self) -> str:
        name = self.kind and f"{self.kind} {self.namespace}/{self.name}"
        return ": ".join(filter(None, (self.file, name)))


class Answer(NamedTuple):
    row: dict[str, Any]  # As the module returns it.
    leaving: Sequence[Pod] = ()  # Its pods of today that `arriving` would replace.
    arriving: Sequence[Pod] = ()
    findings: Sequence[Finding] = ()

    @classmethod
    def of(cls, judged: Judged, **fields: Any) -> Answer:
        prediction = judged.prediction
        arriving = prediction.placed[: prediction.replicas_fit]
        names = {key: getattr(prediction.workload, key) for key in ("kind", "namespace", "name")}
        row = {**names, **prediction_result(judged.placement()), **fields}
        return cls(row, list(prediction.own_pods), arriving, judged.findings)

    @property
    def subject(self) -> Subject:
        return Subject(self.row["kind"], self.row["namespace"], self.row["name"])

    @property
    def label(self) -> str:
        return f"{self.subject} ({self.row['part']})" if self.row.get("part") else str(self.subject)

    @property
    def gravity(self) -> int:
        """Sorts the gravest first."""
        return min((each.code.rank for each in self.findings), default=len(Code))

    def having(self, findings: Iterable[Finding] = (), **fields: Any) -> Answer:
        ordered = by_gravity([*self.findings, *findings])
        return self._replace(
            row={**self.row, "findings": list(map(finding_result, ordered)), **fields}, findings=ordered
        )


def by_workload(answers: Iterable[Answer]) -> list[Answer]:
    """One for each workload, where its pods differ and were judged apart."""
    groups: dict[Subject, list[Answer]] = {}
    for answer in answers:
        groups.setdefault(answer.subject, []).append(answer)
    in_order = sorted(groups, key=lambda each: (each.namespace, each.name, each.kind))
    return [_joined(groups[each]) if groups[each][1:] else groups[each][0] for each in in_order]


def _joined(answers: list[Answer]) -> Answer:
    rows = [each.row for each in answers]
    worst = max(rows, key=lambda row: (Verdict(row["verdict"]).gravity, bool(row["findings"])))
    totals: Counter[str] = Counter()
    for row in rows:
        totals.update({key: row[key] for key in ("replicas", "replicas_fit")})
    fields = {
        **totals,
        **{key: sorted({each for row in rows for each in row[key]}) for key in ("nodes", "pools", "pods")},
        **({"pinned": any(row["pinned"] for row in rows)} if "pinned" in worst else {}),
        "message": " ".join(dict.fromkeys(row["message"] for row in rows if row["verdict"] == worst["verdict"])),
    }
    leaving = [pod for each in answers for pod in each.leaving]
    arriving = [pod for each in answers for pod in each.arriving]
    return Answer(worst, leaving, arriving).having((one for each in answers for one in each.findings), **fields)
