"""The end of a task that asks what has been set: its rows, made into a table and the task's result."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._schema.changes import value_text
from .._wording import abridged
from .columns import aligned
from .excerpts import differing_excerpts
from .results import names_result
from .rows import Row, Setting

_HEADING = ("OBJECT", "OWNER", "FIELD", "BEFORE", "AFTER", "WHEN", "IN FORCE")
_IN_FORCE_TEXTS = {True: "yes", False: "NO", None: "-"}
_WIDEST_FIELD = 100
_WIDEST_VALUE = 50


class InstalledPolicy(NamedTuple):
    """An admission policy that the admission role has installed, with the settings that it was made from."""

    name: str
    namespaces: list[str]
    label_selector: dict[str, Any]
    node_selector: dict[str, str]
    tolerations: list[dict[str, Any]]
    # The policy has a binding, and nobody has edited what it does.
    in_force: bool


class SettingsReport(NamedTuple):
    """All that a task which asks what has been set has to say."""

    rows: Sequence[Row]
    policies: Sequence[InstalledPolicy]

    def result(self) -> dict[str, Any]:
        """Return the task's result."""
        lines = [
            *self._table_lines(),
            *self._caught_up_lines(),
            *map(_policy_line, self.policies),
            *self.problem_lines(),
        ]
        return {
            "changed": False,
            "settings": [_setting_result(row, setting) for row in self.rows for setting in row.settings],
            "policies": [policy._asdict() for policy in self.policies],
            "table": lines or ["No settings were found."],
        }

    def problem_lines(self) -> list[str]:
        """Return a line for each object whose settings could not be read."""
        return [f"{row.ref} has settings that cannot be shown: {row.problem}" for row in self.rows if row.problem]

    def _caught_up_lines(self) -> list[str]:
        """Return a line for each deployer that declares an owner's values itself by now."""
        objects = defaultdict(list)
        for row in self.rows:
            for owner in dict.fromkeys(setting.owner for setting in row.settings):
                own = [setting for setting in row.settings if setting.owner == owner]
                if deployer := next(filter(None, (setting.declared_by for setting in own)), None):
                    objects[deployer, owner, all(setting.declared_by for setting in own)].append(str(row.ref))
        return [
            f"Git has caught up: {deployer} now declares all that owner {owner!r} set on {abridged(names, 5)}. To let "
            f"go with no rollout, run podspec.core.apply with `owner: {owner}` and `state: kept`."
            if is_whole
            else f"Git has caught up in part: {deployer} now declares some of what owner {owner!r} set on "
            f"{abridged(names, 5)}."
            for (deployer, owner, is_whole), names in objects.items()
        ]

    def _table_lines(self) -> list[str]:
        cells = [_cells(row, setting) for row in self.rows for setting in row.settings]
        return aligned([_HEADING, *cells]) if cells else []


def _setting_result(row: Row, setting: Setting) -> dict[str, Any]:
    return {"api_version": row.api_version, **names_result(row), **setting._asdict()}


def _cells(row: Row, setting: Setting) -> tuple[str, ...]:
    return (
        str(row.ref),
        setting.owner,
        setting.field if len(setting.field) <= _WIDEST_FIELD else f"{setting.field[: _WIDEST_FIELD - 3]}...",
        *differing_excerpts(_text(setting.before), _text(setting.after), _WIDEST_VALUE),
        setting.time or "-",
        _IN_FORCE_TEXTS[setting.in_force],
    )


def _text(value: Any) -> str:
    return "-" if value is None else value_text(value).replace("\n", "\\n")


def _policy_line(policy: InstalledPolicy) -> str:
    settings = {
        "label_selector": policy.label_selector,
        "node_selector": policy.node_selector,
        "tolerations": policy.tolerations,
    }
    settings_text = json.dumps({name: value for name, value in settings.items() if value})
    state = "" if policy.in_force else " (NOT in force: it was edited, or has no binding)"
    return f"Admission policy {policy.name} in {abridged(policy.namespaces)}{state}: {settings_text}"
