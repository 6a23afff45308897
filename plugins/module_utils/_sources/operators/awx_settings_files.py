"""Finds the settings files that overrule the job pod override in `extra_settings`.

The operator writes `extra_settings` into /etc/tower/settings.py. AWX reads that file first and /etc/tower/conf.d/*.py
after it, so a file there has the last word. Only the task container's files count, since only it reads the override.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._cluster.errors import tolerating
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.shapes import CONTAINER, POD_SPEC, Shape
from ..context import Context
from ..custom.forms import TEXT
from .awx_override import JOB_SETTING

_CONF_D = "/etc/tower/conf.d"
_FIX = (
    "move the setting from the file to extra_settings, where it is merged with yours, or make the file's value with "
    "the awx_pod_spec filter"
)


class _SettingsFile(NamedTuple):
    """A file that AWX reads after `extra_settings`."""

    path: str
    origin: str  # The words for where the file comes from.
    content: bytes | None  # None if the content cannot be read.


def settings_file_warnings(awx: Manifest, context: Context) -> Iterator[str]:
    """Yield a warning for each file in conf.d that sets the job pod override, or that cannot be read and so may."""
    namespace, spec = dig(awx, "metadata", "namespace"), awx.get("spec") or {}
    for file in (*_listed_files(spec, namespace, context), *_mounted_files(spec, namespace, context)):
        if file.content is None:
            yield (
                f"{file.path} ({file.origin}) could not be read. AWX reads that file last, after extra_settings, so if "
                f"it sets {JOB_SETTING} it wins and job pods do not get these settings; in that case {_FIX}"
            )
        elif _mentions_override(file.content):
            yield (
                f"{file.path} ({file.origin}) also sets {JOB_SETTING}. AWX reads that file last, after extra_settings, "
                f"so it wins and job pods do not get these settings; {_FIX}"
            )


def _mentions_override(python_source: bytes) -> bool:
    code_lines = (line for line in python_source.splitlines() if not line.lstrip().startswith(b"#"))
    return any(JOB_SETTING.encode() in line for line in code_lines)


def _listed_files(spec: dict[str, Any], namespace: str | None, context: Context) -> Iterator[_SettingsFile]:
    """Yield the files of `extra_settings_files`."""
    for list_name, kind in (("configmaps", "ConfigMap"), ("secrets", "Secret")):
        for entry in dig(spec, "extra_settings_files", list_name) or ():
            name, key = str(dig(entry, "name")), str(dig(entry, "key"))
            content = (_read_data(kind, namespace, name, context) or {}).get(key)
            yield _SettingsFile(f"{_CONF_D}/{key}", f"from {kind} {name}, through extra_settings_files", content)


def _mounted_files(spec: dict[str, Any], namespace: str | None, context: Context) -> Iterator[_SettingsFile]:
    """Yield the files that `task_extra_volume_mounts` puts into conf.d."""
    mounts_text = spec.get("task_extra_volume_mounts")
    mounts = _entries(CONTAINER.fields["volumeMounts"], mounts_text)
    if not mounts and "conf.d" in str(mounts_text):
        yield _SettingsFile(f"a file in {_CONF_D}", "mounted by task_extra_volume_mounts", None)
    volumes = {
        str(volume.get("name")): volume for volume in _entries(POD_SPEC.fields["volumes"], spec.get("extra_volumes"))
    }
    for mount in mounts:
        mount_path = posixpath.normpath(str(mount.get("mountPath")))
        is_around_conf_d = f"{_CONF_D}/".startswith(f"{mount_path}/")
        if not is_around_conf_d and not _is_settings_file(mount_path):
            continue
        volume_name = str(mount.get("name"))
        origin, contents = _read_volume(volume_name, volumes.get(volume_name, {}), namespace, context)
        sub_path = str(mount.get("subPath") or ".")
        files = {}
        for path_in_volume, content in (contents or {}).items():
            # A file outside the subPath starts with `..` here, and is not mounted.
            relative_path = posixpath.relpath(f"/{path_in_volume}", f"/{sub_path}")
            if not relative_path.startswith(".."):
                files[posixpath.normpath(f"{mount_path}/{relative_path}")] = content
        if not is_around_conf_d:
            yield _SettingsFile(mount_path, origin, files.get(mount_path))
        elif contents is None:
            yield _SettingsFile(f"{_CONF_D}/*.py", origin, None)
        else:
            yield from (_SettingsFile(path, origin, files[path]) for path in files if _is_settings_file(path))


def _is_settings_file(path: str) -> bool:
    return posixpath.dirname(path) == _CONF_D and path.endswith(".py")


def _entries(shape: Shape, text: Any) -> list[dict[str, Any]]:
    """Return the mappings in a field of YAML text, or none if the text cannot be read."""
    try:
        return [entry for entry in TEXT.read(shape, text) or () if isinstance(entry, dict)]
    except PodspecError:
        return []


def _read_volume(
    name: str, volume: dict[str, Any], namespace: str | None, context: Context
) -> tuple[str, dict[str, bytes] | None]:
    """Return the words for where a volume comes from, and its files by path. The files are None if they are unknown."""
    for source_key, kind, name_key in (("configMap", "ConfigMap", "name"), ("secret", "Secret", "secretName")):
        object_name = dig(volume, source_key, name_key)
        if not object_name:
            continue
        data = _read_data(kind, namespace, str(object_name), context)
        items = dig(volume, source_key, "items")
        if data is not None and isinstance(items, list) and items:
            data = {str(dig(item, "path")): data.get(str(dig(item, "key")), b"") for item in items}
        return f"from {kind} {object_name}, through extra_volumes", data
    return f"from the volume {name} in extra_volumes", None


def _read_data(kind: str, namespace: str | None, name: str, context: Context) -> dict[str, bytes] | None:
    with tolerating(403):
        return context.data_of(kind, namespace, name)
    return None
