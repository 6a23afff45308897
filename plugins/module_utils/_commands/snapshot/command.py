"""podspec.core.snapshot, from its options to its result."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..._cluster.access import ClusterAccess
from ..._cluster.concurrency import all_at_once
from ..._cluster.errors import tolerating
from ..._cluster.kinds import ServedKind
from ..._cluster.reader import ClusterReader
from ..._cluster.snapshot import CONTENTS, TIME_FORMAT, Contents
from ..._cluster.views import View
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._predict.kinds import KINDS_READ
from ..._predict.pools.autoscaler_status import STATUS_CONFIG_MAP
from ..._predict.pools.machines import template_kind
from ..._run.host import Host
from ..._wording import abridged, counted
from .safe_objects import safe_machine_template, safe_object
from .schemas import published_schemas

OPTIONS: dict[str, dict[str, Any]] = {"dest": {"type": "path"}}

# `why` reads these besides, to compare a workload's revisions.
_KINDS = (*KINDS_READ, "ControllerRevision")
_SAFE = View(safe_object)
_SAFE_MACHINE_TEMPLATES = View(safe_machine_template)

# A kind has None if it may not be listed.
_ObjectsByKind = dict[ServedKind, Any]


def take_snapshot(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a snapshot task. `prefix` is what the user writes before the options' names."""
    if not options["dest"]:
        raise PodspecError(f"{prefix}dest is missing; name the file to write, such as cluster.json")
    return host.query(save_snapshot, options["dest"], host.context or "", prefix)


def save_snapshot(access: ClusterAccess, dest: str, context: str, prefix: str) -> dict[str, Any]:
    """Read all that a verdict can use, and write it to a file on the task's host. This is a query."""
    reader, taken = access.reader, datetime.now(timezone.utc).strftime(TIME_FORMAT)
    if Path(dest).is_dir() or not Path(dest).parent.is_dir():
        raise PodspecError(f"{prefix}dest: {dest} cannot be written; name a file in a folder that exists")
    listed = _list(reader, _KINDS, _SAFE)
    listed.update(_list(reader, _machine_template_kinds(listed), _SAFE_MACHINE_TEMPLATES))
    unread = [str(kind) for kind, objects in listed.items() if objects is None]
    if "Node" in unread:
        raise PodspecError("this account may not list nodes, and no snapshot can do without them; grant that right")
    if unread:
        access.warn(f"This account may not list {abridged(unread, 30)}. A verdict that needs them will be not_judged.")
    objects = [manifest for own in listed.values() for manifest in own or ()]
    with tolerating(403):
        if status := reader.get("ConfigMap", *STATUS_CONFIG_MAP):
            objects.append(safe_object(status))
    contents = Contents(
        taken,
        context,
        reader.version,
        served={str(kind): kind.api_version for kind in reader.all_kinds()},
        saved=[str(kind) for kind, own in listed.items() if own is not None],
        schemas=published_schemas(reader.api, access.warn),
    )
    if not access.check_mode:
        _write(dest, contents, objects, f"{prefix}dest")
    counts = Counter(manifest["kind"] for manifest in objects)
    summary = (
        f"{'Would save' if access.check_mode else 'Saved'} {counted(counts['Node'], 'node')}, "
        f"{counted(counts['Pod'], 'pod')} and {counted(len(objects) - counts['Node'] - counts['Pod'], 'other object')} "
        f"to {dest}."
    )
    return {"changed": True, "dest": dest, "taken": taken, "kinds": dict(counts), "unread": unread, "table": [summary]}


def _list(reader: ClusterReader, names: Iterable[str], view: View) -> _ObjectsByKind:
    """List those of the kinds that the cluster serves."""
    kinds = list(dict.fromkeys(filter(None, map(reader.find_kind, names))))
    return dict(zip(kinds, all_at_once(lambda kind: reader.list_objects(kind, None, view), kinds)))


def _machine_template_kinds(listed: _ObjectsByKind) -> list[str]:
    groups = (group for kind, own in listed.items() if kind.kind.startswith("Machine") for group in own or ())
    references = (dig(group, "spec", "template", "spec", "infrastructureRef") or {} for group in groups)
    return list(dict.fromkeys(filter(None, map(template_kind, references))))


def _write(dest: str, contents: Contents, objects: Sequence[Manifest], option_name: str) -> None:
    """Write a List with one object on each line, so that people can search it."""

    def compact(value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    items = ",\n".join(map(compact, objects))
    text = f'{{"apiVersion":"v1","kind":"List","items":[\n{items}\n],\n"{CONTENTS}":{compact(contents._asdict())}}}\n'
    try:
        Path(dest).write_text(text, encoding="utf-8")
    except OSError as error:
        raise PodspecError(f"{option_name}: {dest} cannot be written ({error.strerror})") from None
