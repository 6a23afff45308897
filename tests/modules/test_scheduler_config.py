"""The module as a process of its own, as on a managed host."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._scheduler.files import means_the_same
from tools.binaries import BUILD

pytestmark = pytest.mark.matrix


@pytest.fixture
def dest(tmp_path):
    (tmp_path / "etc").mkdir()
    return tmp_path / "etc" / "scheduler.json"


@pytest.fixture
def module(tmp_path, dest):
    def run(**options):
        arguments = {"dest": dest, "_ansible_remote_tmp": tmp_path, **options}
        done = subprocess.run(
            [sys.executable, "-m", "ansible_collections.podspec.core.plugins.modules.scheduler_config"],
            input=json.dumps({"ANSIBLE_MODULE_ARGS": arguments}, default=str),
            env={"PYTHONPATH": f"{tmp_path}{os.pathsep}{BUILD}", "PATH": os.defpath},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


def test_check_mode_shows_the_write_that_follows(module, dest):
    planned = module(mode="0640", _ansible_check_mode=True, _ansible_diff=True)
    assert planned["changed"]
    assert not dest.exists()
    written = module(mode="0640", backup=True)
    assert dest.read_text() == written["content"] == planned["diff"][0]["after"]
    assert json.loads(written["content"]) == written["config"]
    assert (written["changed"], written["mode"], os.listdir(dest.parent)) == (True, "0640", [dest.name])


def test_only_meaning_and_attributes_count_as_changes(module, dest):
    rendered = module(dest=None)
    assert not rendered["changed"]
    same = f"# Ours\n{yaml.safe_dump(rendered['config'])}"
    dest.write_text(same)
    assert not module(backup=True)["changed"]
    assert module(mode="0604")["changed"]
    assert (dest.read_text(), dest.stat().st_mode & 0o777) == (same, 0o604)
    dest.write_text(rendered["content"].replace('"weight": 2', '"weight": "2"'))
    assert module()["changed"]
    assert (dest.read_text(), dest.stat().st_mode & 0o777) == (rendered["content"], 0o604)


@pytest.mark.parametrize(
    ("old", "same"),
    [
        *((each, True) for each in (' {"b": [],\r\n\t"a": 2}', "# Ours\n{a: 2, b: []}", "---\nb: []\na: 2")),
        *((each, False) for each in ("", "{", "a: '2'\nb: []", '{"a": 2.0, "b": []}', '{"a": 2, "b": {}}')),
        # YAML takes these, and a scheduler does not.
        ('{"a": 2, "b": [],}', False),
        ("{'a': 2, 'b': []}", False),
        ('{"a": 2, "b": []} # Ours', False),
        ('{"a": 2, "a": 2, "b": []}', False),
    ],
)
def test_a_file_means_the_same_only_if_a_scheduler_reads_it_so(old, same):
    assert means_the_same(old, '{"a": 2, "b": []}') == same


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_byte_order_mark_is_read_like_a_clean_one(module, dest, encoding):
    clean = module(predicates=["HostName"])
    dest.write_text(clean["content"], encoding=encoding)
    result = module(src=dest)
    assert (result["config"], result["changed"]) == (clean["config"], False)


@pytest.mark.parametrize("option", ["src", "dest"])
def test_a_file_in_a_legacy_encoding_is_refused_and_kept(module, dest, option):
    content = "predicates: []\n# Zürich\n".encode("cp1252")
    dest.write_bytes(content)
    message = module(**{option: dest})["msg"]
    assert message.startswith(f"{option}: ")
    assert str(dest) in message
    assert message.endswith("not valid UTF-8 at line 2; save it as UTF-8")
    assert dest.read_bytes() == content


def test_only_a_regular_file_is_replaced(module, dest):
    os.mkfifo(dest)
    assert "not a regular file" in module()["msg"]
    assert dest.is_fifo()


def test_editing_in_place_through_a_link_keeps_the_link_and_a_backup(module, dest, tmp_path):
    dest.symlink_to(tmp_path / "real.json")
    first = module(src=dest, predicates=["HostName"])
    second = module(src=dest, priorities=[], backup=True, validate="grep -q HostName %s")
    assert dest.is_symlink()
    assert json.loads(dest.read_text()) == {**first["config"], "priorities": []}
    assert Path(second["backup_file"]).read_text() == first["content"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"validate": "grep -q Missing %s"}, "validate: the command exited with 1"),
        ({"validate": "true"}, "must hold %s"),
        ({"owner": "no-such-user"}, "no-such-user"),
        ({"mode": "wide open"}, "mode"),
        ({"kubernetes_version": "1.34", "on_loss": "fail"}, "Region"),
        ({"src": "etc/scheduler.json", "kubernetes_version": "1.34"}, "another file"),
        ({"src": "missing.json"}, "src: cannot read"),
        ({"dest": "etc"}, "is a directory"),
        ({"dest": "etc/missing/scheduler.json"}, "does not exist"),
    ],
)
def test_a_failure_writes_nothing(module, dest, options, message):
    dest.write_text("predicates: []")
    result = module(backup=True, **options)
    assert result["failed"]
    assert message in result["msg"]
    assert (dest.read_text(), os.listdir(dest.parent)) == ("predicates: []", [dest.name])


def test_only_yaml_needs_pyyaml(module, dest, tmp_path):
    (tmp_path / "yaml.py").write_text("raise ImportError")
    dest.write_text('{"predicates": [{"name": "HostName"}]}', encoding="utf-8-sig")
    config = module(src=dest, priorities="[{'name': 'EqualPriority'}]")["config"]
    assert (config["predicates"], config["priorities"]) == (
        [{"name": "HostName"}],
        [{"name": "EqualPriority", "weight": 1}],
    )
    assert "needs PyYAML" in module(predicates="- HostName")["msg"]
