"""Words the refusal of an object whose findings stop the run, with the ways to go ahead anyway."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .._objects.reference import ObjectRef
from .._wording import abridged
from .check import Check, Preflight
from .finding import Code, Finding, Stops

_MOST_ENTRIES_OFFERED = 6
# YAML reads these as text. It would take a name such as `010` or `no` for a number or a boolean.
_PLAIN_TEXT = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][a-z0-9._-]*", re.IGNORECASE)


class Stop(NamedTuple):
    """The findings that stop the run for one object. There may be none."""

    subject: ObjectRef
    findings: Sequence[Finding]
    # These findings may have caused the others, so they are spelled out too.
    causes: Sequence[Finding] = ()


def refusals(stops: Sequence[Stop], check: Check) -> list[str]:
    """Return the refusal for each stop, which is empty if it has no finding.

    Objects that are stopped for the same reason get the same text, so that a task's message can give it once.
    """
    reasons = [_reason(stop) if stop.findings else "" for stop in stops]
    stops_by_reason = defaultdict(list)
    for reason, stop in zip(reasons, stops):
        if reason:
            stops_by_reason[reason].append(stop)
    texts = {reason: f"{reason} {_ways_ahead(alike, check)}" for reason, alike in stops_by_reason.items()}
    return [texts.get(reason, "") for reason in reasons]


def accept_offer(stops: Sequence[Stop], check: Check) -> str:
    """Return the words that tell which entries to add to `accept`, so that these findings pass."""
    entries = dict.fromkeys(accept_entry(finding.code, stop.subject) for stop in stops for finding in stop.findings)
    return f"add {abridged(entries, _MOST_ENTRIES_OFFERED)} to `{check.accept_option_name}`"


def accept_entry(code: Code, ref: ObjectRef) -> str:
    """Return the entry of `accept` for one finding of one object, as YAML."""
    keys = {"code": code.value, "kind": ref.kind, "namespace": ref.namespace, "name": ref.name}
    pairs = [f"{key}: {_yaml_text(value)}" for key, value in keys.items() if value]
    return f"{{{', '.join(pairs)}}}"


def _yaml_text(text: str) -> str:
    return text if _PLAIN_TEXT.fullmatch(text) else json.dumps(text)


def _reason(stop: Stop) -> str:
    """Spell out the gravest finding and what may have caused it. The others often follow, and are only named."""
    gravest = min(stop.findings, key=lambda finding: finding.code.rank)
    spelled_out = list(dict.fromkeys([gravest, *stop.causes]))
    other_codes = dict.fromkeys(finding.code for finding in stop.findings if finding not in spelled_out)
    also = f" Also: {', '.join(other_codes)}." if other_codes else ""
    return " ".join(map(str, spelled_out)) + also


def _ways_ahead(stops: Sequence[Stop], check: Check) -> str:
    needs_warn = any(finding.kind.stops is not Stops.UNDER_STRICT for stop in stops for finding in stop.findings)
    lenient_mode = Preflight.WARN if needs_warn else Preflight.FAIL
    return f"To go ahead anyway, {accept_offer(stops, check)}, or set `{check.option_name}: {lenient_mode}`."
