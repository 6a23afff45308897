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
    """Return whether the source and the destination are the same file."""
    return bool(src and dest and os.path.realpath(src) == os.path.realpath(dest))


def read_source(src: str) -> str:
    """Return the text of the source file."""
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
    """Return whether a scheduler would read the two texts alike.

    Layout and the order of keys do not count. A difference that a scheduler refuses does count, such as a weight of
    "1" or 1.0 in place of 1.
    """
    try:
        # A scheduler reads what starts with a brace as strict JSON, though YAML would take a stray comma.
        if not old.lstrip().startswith("{"):
            (document,) = load_documents(old)
            old = json.dumps(document)
        return _canonical(old) == _canonical(new)
    except (PodspecError, ValueError, RecursionError):
        return False


def _canonical(text: str) -> str:
    """Return JSON text in a form for comparing, which keeps a repeated key because a scheduler refuses one."""

    def sorted_pairs(pairs: list[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
        return tuple(sorted(pairs, key=itemgetter(0)))

    # Unlike the values themselves, their repr tells 1 from 1.0 and from True.
    return repr(json.loads(text, object_pairs_hook=sorted_pairs))


def write_destination(module: Any, content: str) -> dict[str, Any]:
    """Give `dest` this content and the module's file attributes, and return the module's results about the file.

    A file that already means the same is not rewritten.
    """
    dest = module.params["dest"]
    command = _validation_command(module.params["validate"])
    path = _writable_path(dest, module.check_mode)
    old_content = _read_destination(path, dest)
    file_options = {name: None if value == "" else value for name, value in module.params.items()}
    attributes = module.load_file_common_arguments(file_options, path=str(path))

    result: dict[str, Any] = {"dest": dest, "changed": not means_the_same(old_content, content)}
    diffs = []
    if result["changed"]:
        diffs.append({"before_header": dest, "after_header": dest, "before": old_content, "after": content})
    if result["changed"] and not module.check_mode:
        draft = _validated_draft(module, content, attributes, command)
        if module.params["backup"] and path.exists():
            result["backup_file"] = module.backup_local(str(path))
        module.atomic_move(draft, str(path), unsafe_writes=module.params["unsafe_writes"])
    if path.exists():
        attribute_diff: dict[str, Any] = {}
        result["changed"] = module.set_fs_attributes_if_different(attributes, result["changed"], attribute_diff)
        if attribute_diff:
            diffs.append(attribute_diff)
    if module._diff:
        result["diff"] = diffs
    return result


def _writable_path(dest: str, check_mode: bool) -> Path:
    """Return the file to write. If `dest` is a symbolic link, that is the link's target, so that the link survives."""
    path = Path(os.path.realpath(dest))
    if path.is_dir() or dest.endswith("/"):
        raise PodspecError(f"dest: {dest} is a directory; add the file's name")
    if path.exists() and not path.is_file():
        raise PodspecError(f"dest: {dest} is not a regular file; to write nothing, leave dest unset")
    # In check mode, the directory may be missing only because an earlier task did not really create it.
    if not path.parent.is_dir() and not check_mode:
        raise PodspecError(f"dest: the directory {path.parent} does not exist; create it first")
    return path


def _validation_command(validate: str | None) -> list[str]:
    """Return the words of the `validate` option, or no words if it is unset."""
    if validate and "%s" not in validate:
        raise PodspecError("validate: the command must hold %s, which stands for the file to check")
    try:
        return shlex.split(validate or "")
    except ValueError as error:
        raise PodspecError(f"validate: cannot split the command ({error}); check its quotes") from None


def _validated_draft(module: Any, content: str, attributes: dict[str, Any], command: list[str]) -> str:
    """Write the content to a temporary file, run the validation command on it, and return its path."""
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
