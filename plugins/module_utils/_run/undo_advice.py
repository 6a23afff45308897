"""Spells out the task that undoes an earlier run, whose objects a rollback cannot put back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .._objects.reference import ObjectRef
from .._record.record import Owner
from .._wording import abridged

with suppress(ImportError):  # The steps run on the controller, which has PyYAML. Other hosts only import this file.
    import yaml


def undo_advice(refs: Sequence[ObjectRef], owner: Owner) -> str:
    """Return why these objects are not rolled back, and the task that takes the owner's settings off them."""
    task = yaml.safe_dump([_undo_task(refs, owner)], sort_keys=False, width=200)
    return (
        f"An earlier run wrote these settings to {abridged(map(str, refs))}, so this run cannot roll that back. "
        f"To return to earlier settings, run those again. To take off all of this owner's settings, run:\n{task}"
    )


def _undo_task(refs: Sequence[ObjectRef], owner: Owner) -> dict[str, Any]:
    options: dict[str, Any] = {"state": "absent", "wait": True, "delete_stuck_pods": True}
    if owner.role:
        options.update(namespace=refs[0].namespace, name=refs[0].name)
        variables = {f"{owner.role}_{name}": value for name, value in options.items()}
        return {"ansible.builtin.include_role": {"name": f"podspec.core.{owner.role}"}, "vars": variables}
    return {"podspec.core.apply": {"owner": owner.name, **options, "components": list(map(_component, refs))}}


def _component(ref: ObjectRef) -> dict[str, str]:
    kind = f"{ref.kind}.{ref.group}" if "." in ref.group else ref.kind
    namespace = {"namespace": ref.namespace} if ref.namespace else {}
    return {"kind": kind, **namespace, "name": ref.name}
