"""What placement_info says of each workload, and of what it could not judge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..._predict.findings.registry import PREFLIGHT_CODES
from ..._predict.model import Pod
from ..._predict.predict import Judged
from ..._predict.result import STOPS, VERDICTS, Finding

STRICT = (*STOPS["strict"], "unknown_field", "not_created", "stuck_revision", "bare_pod", "eviction_blocked")
# The gravest first.
CODES = tuple(dict.fromkeys((*STRICT, "pending", "eviction_waits", "local_data", *PREFLIGHT_CODES)))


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

    @classmethod
    def of(cls, judged: Judged, **fields: Any) -> Answer:
        prediction = judged.prediction
        arriving = prediction.placed[: prediction.replicas_fit]
        return cls({**judged.result(), **fields}, list(prediction.own_pods), arriving)

    @property
    def subject(self) -> Subject:
        return Subject(self.row["kind"], self.row["namespace"], self.row["name"])

    @property
    def label(self) -> str:
        return f"{self.subject} ({self.row['part']})" if self.row.get("part") else str(self.subject)

    @property
    def findings(self) -> list[Finding]:
        return [Finding(**each) for each in self.row["findings"]]

    @property
    def gravity(self) -> int:
        """Sorts the gravest first."""
        return min((rank(each["code"]) for each in self.row["findings"]), default=len(CODES) + 1)

    def having(self, findings: Iterable[Finding] = (), **fields: Any) -> Answer:
        ordered = sorted(dict.fromkeys([*self.findings, *findings]), key=lambda each: rank(each.code))
        return self._replace(row={**self.row, "findings": [each._asdict() for each in ordered], **fields})


def rank(code: str) -> int:
    return CODES.index(code) if code in CODES else len(CODES)


def by_workload(answers: Iterable[Answer]) -> list[Answer]:
    """One for each workload, where its pods differ and were judged apart."""
    groups: dict[Subject, list[Answer]] = {}
    for answer in answers:
        groups.setdefault(answer.subject, []).append(answer)
    in_order = sorted(groups, key=lambda each: (each.namespace, each.name, each.kind))
    return [_joined(groups[each]) if groups[each][1:] else groups[each][0] for each in in_order]


def _joined(answers: list[Answer]) -> Answer:
    rows = [each.row for each in answers]
    worst = max(rows, key=lambda row: (VERDICTS.index(row["verdict"]), bool(row["findings"])))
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
