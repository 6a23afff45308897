"""Removing a test cluster while another run does the same."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._test_cluster import lifecycle
from ansible_collections.podspec.core.plugins.module_utils._test_cluster.locks import locked


@pytest.mark.parametrize("has_other_files", [False, True])
def test_a_removal_that_another_overtakes_succeeds_without_a_change(tmp_path, monkeypatch, has_other_files):
    directory = tmp_path / "cluster"
    (directory / ".podspec-cluster").mkdir(parents=True)
    if has_other_files:
        (directory / "notes").touch()
    changed = []

    def remove():
        changed.append(lifecycle.ensure_cluster({"dir": str(directory), "state": "absent"}, False, print)["changed"])

    def lock_after_the_other_run(path):
        monkeypatch.setattr(lifecycle, "locked", locked)
        remove()
        return locked(path)

    monkeypatch.setattr(lifecycle, "locked", lock_after_the_other_run)
    remove()
    assert changed == [True, False]
    assert [path.name for path in tmp_path.rglob("*")] == (["cluster", "notes"] if has_other_files else [])
