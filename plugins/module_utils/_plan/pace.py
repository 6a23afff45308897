"""The options that say how a run goes about its writes: in batches or not, with a wait or not, and with a rollback."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._cluster.retries import REQUEST_TIMEOUT
from .._errors import PodspecError
from .._text_enum import TextEnum
from .approval import read_approved

_DEFAULT_SOAK = 10
_SECONDS = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?")
_COUNT_OR_PERCENTAGE = re.compile(r"(?P<count>[0-9]{1,9})|(?P<percentage>[0-9]{1,3}(\.[0-9]{1,9})?)%")


class Rollback(TextEnum):
    """Which objects go back when a rollout fails."""

    NONE = "none"
    FAILED = "failed"
    ALL = "all"


PACE_OPTIONS: dict[str, dict[str, Any]] = {
    "retries": {"type": "int", "default": 5},
    "request_timeout": {"type": "int", "default": REQUEST_TIMEOUT},
    "wait": {"type": "bool", "default": False},
    "wait_timeout": {"type": "int", "default": 300},
    "soak": {"type": "raw"},
    "serial": {"type": "raw"},
    "rollback": {"type": "str", "choices": [rollback.value for rollback in Rollback], "default": "none"},
    "delete_stuck_pods": {"type": "bool", "default": False},
    "approved": {"type": "raw"},
}


class Serial(NamedTuple):
    """The size of a batch."""

    amount: float
    is_percentage: bool

    def batch_size(self, total: int) -> int:
        """Return how many out of this total go into one batch."""
        return max(int(total * self.amount / 100 if self.is_percentage else self.amount), 1)


class Pace(NamedTuple):
    """The checked values of `PACE_OPTIONS`, except `request_timeout`."""

    retries: int
    wait: bool = False
    wait_timeout: float = 0
    serial: Serial | None = None
    rollback: Rollback = Rollback.NONE
    delete_stuck_pods: bool = False
    soak: float = 0
    # The run writes only if its plan has one of these ids.
    approved: Sequence[str] = ()


def read_pace(options: Mapping[str, Any], prefix: str) -> Pace:
    """Check the options. `prefix` is what the user writes before their names."""
    serial, rollback = _read_serial(options["serial"], f"{prefix}serial"), Rollback(options["rollback"])
    has_batches_or_rollback = serial is not None or rollback is not Rollback.NONE
    soak = _read_soak(options["soak"], f"{prefix}soak", _DEFAULT_SOAK if has_batches_or_rollback else 0)
    return Pace(
        retries=read_count(options, "retries", prefix),
        wait=options["wait"] or has_batches_or_rollback or soak > 0,
        wait_timeout=read_count(options, "wait_timeout", prefix),
        serial=serial,
        rollback=rollback,
        delete_stuck_pods=options["delete_stuck_pods"],
        soak=soak,
        approved=read_approved(options["approved"], f"{prefix}approved"),
    )


def read_count(options: Mapping[str, Any], name: str, prefix: str) -> int:
    """Return an option that counts tries or seconds, and refuse it if it is negative."""
    count = int(options[name])
    if count < 0:
        raise PodspecError(f"{prefix}{name} is {count}; give 0 or more, or leave it unset")
    return count


def _read_soak(value: Any, option_name: str, default: float) -> float:
    if value in (None, ""):
        return default
    text = str(value).strip()
    if not _SECONDS.fullmatch(text):
        raise PodspecError(f"{option_name} is {text[:40]!r}; give a number of seconds, 0 or more, or leave it unset")
    return float(text)


def _read_serial(value: Any, option_name: str) -> Serial | None:
    if value in (None, ""):
        return None
    text = str(value).strip()
    if match := _COUNT_OR_PERCENTAGE.fullmatch(text):
        serial = Serial(float(match["count"] or match["percentage"]), is_percentage=match["count"] is None)
        if serial.amount > 0 and not (serial.is_percentage and serial.amount > 100):
            return serial
    raise PodspecError(
        f"{option_name} is {text[:40]!r}; give a count of 1 or more, or a percentage such as 25%, "
        "or leave it unset to write all at once"
    )
