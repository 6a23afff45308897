"""Reads the source file and writes the destination, as Ansible's own file modules do."""

from __future__ import annotations

import json
import os
import shlex
import tempfile
from operator import itemgetter
from pathlib import Path
from typing import Any

from .._errors import PodspecError
from .._text import read_file
from .._yaml import load_documents


def is_in_place(src: str | None, dest: str | None) -> bool:
    return bool(src and dest and os.path.realpath(src) == os.path.realpath(dest))


def read_source(src: str) -> str:
    try:
        return read_file(src)
    except PodspecError as error:
        raise PodspecError(f"src: cannot read {src} on the managed host: {error}") from None


def _read_destination(path: Path, dest: str) -> str:
    try:
        return read_file(path) if path.exists() else ""
    except PodspecError as error:
        raise PodspecError(f"dest: cannot compare with {dest}: {error}") from None


def means_the_same(old: str, new: str) -> bool:
    """Layout and key order do not count. What a scheduler refuses does, such as a weight of "1" or 1.0."""
    try:
        # A scheduler reads what starts with a brace as strict JSON, though YAML would take a stray comma.
        if not old.lstrip().startswith("{"):
            (document,) = load_documents(old)
            old = json.dumps(document)
        return _canonical(old) == _canonical(new)
    except (PodspecError, ValueError, RecursionError):
        return False


def _canonical(text: str) -> str:
    """Keeps a key that is given twice, which a scheduler refuses."""
    return repr(json.loads(text, object_pairs_hook=lambda pairs: tuple(sorted(pairs, key=itemgetter(0)))))


def write_destination(module: Any, content: str) -> dict[str, Any]:
    """Returns the module's results about the file."""
    dest, command = module.params["dest"], _validation_command(module.params["validate"])
    path = Path(os.path.realpath(dest))  # A symbolic link stays one.
    if path.is_dir() or dest.endswith("/"):
        raise PodspecError(f"dest: {dest} is a directory; add the file's name")
    if path.exists() and not path.is_file():
        raise PodspecError(f"dest: {dest} is not a regular file; to write nothing, leave dest unset")
    # In check mode, an earlier task may have been due to create it.
    if not path.parent.is_dir() and not module.check_mode:
        raise PodspecError(f"dest: the directory {path.parent} does not exist; create it first")
    old = _read_destination(path, dest)
    attributes = module.load_file_common_arguments(
        {name: None if value == "" else value for name, value in module.params.items()}, path=str(path)
    )
    result: dict[str, Any] = {"dest": dest, "changed": not means_the_same(old, content)}
    content_diff = {"before_header": dest, "after_header": dest, "before": old, "after": content}
    diffs = [content_diff] if result["changed"] else []
    if result["changed"] and not module.check_mode:
        draft = _validated_draft(module, content, attributes, command)
        if module.params["backup"] and path.exists():
            result["backup_file"] = module.backup_local(str(path))
        module.atomic_move(draft, str(path), unsafe_writes=module.params["unsafe_writes"])
    if path.exists():
        attribute_diff: dict[str, Any] = {}
        result["changed"] = module.set_fs_attributes_if_different(attributes, result["changed"], attribute_diff)
        diffs += [attribute_diff] if attribute_diff else []
    return {**result, "diff": diffs} if module._diff else result


def _validation_command(validate: str | None) -> list[str]:
    if validate and "%s" not in validate:
        raise PodspecError("validate: the command must hold %s, which stands for the file to check")
    try:
        return shlex.split(validate or "")
    except ValueError as error:
        raise PodspecError(f"validate: cannot split the command ({error}); check its quotes") from None


def _validated_draft(module: Any, content: str, attributes: dict[str, Any], command: list[str]) -> str:
    descriptor, draft = tempfile.mkstemp(suffix=".json", dir=module.tmpdir)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(content)
    # A wrong mode, owner or group fails here, before the destination is touched.
    module.set_mode_if_different(draft, attributes["mode"], False)
    module.set_owner_if_different(draft, attributes["owner"], False)
    module.set_group_if_different(draft, attributes["group"], False)
    if command:
        code, output, errors = module.run_command([word.replace("%s", draft) for word in command])
        if code != 0:
            raise PodspecError(f"validate: the command exited with {code}, so nothing was written: {errors or output}")
    return draft
