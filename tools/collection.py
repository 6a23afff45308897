"""Runs the checkers that need the collection laid out as users install it, on a copy outside the checkout.

Each check returns whether it passed, and its output.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.binaries import ROOT

_SHIPPED = (
    "changelogs/",
    "docs/",
    "examples/",
    "meta/",
    "playbooks/",
    "plugins/",
    "roles/",
    "schemas/",
    "README.md",
    "galaxy.yml",
)


def copy_sources(destination: Path) -> Path:
    """Copy the checkout's files, committed or not, into a new git repository. Files that git ignores stay out."""
    listing = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "--message=copy"]):
        subprocess.run(["git", *command], cwd=destination, check=True)
    return destination


@contextmanager
def installed_copy() -> Iterator[Path]:
    """Yield a temporary copy of the collection, with kubernetes.core installed beside it.

    The checkers skip whatever git ignores, so they cannot use the checkout's own tree under `.build`.
    """
    with tempfile.TemporaryDirectory() as directory:
        tree = Path(directory, "ansible_collections")
        shutil.copytree(Path(sysconfig.get_path("purelib"), "ansible_collections", "kubernetes"), tree / "kubernetes")
        yield copy_sources(tree / "podspec" / "core")


def lint_docs(collection: Path) -> tuple[bool, str]:
    """Check the plugins' documentation and its links with antsibull-docs."""
    options = ["--plugin-docs", "--skip-rstcheck", "--validate-collection-refs=self"]
    return _run(collection, "antsibull-docs", "lint-collection-docs", *options, str(collection))


def lint_changelog(collection: Path) -> tuple[bool, str]:
    """Check the notes of the released versions, and that CHANGELOG.md matches them. `sanity` checks the fragments."""
    committed = (collection / "CHANGELOG.md").read_text()
    for command in (["lint-changelog-yaml", "changelogs/changelog.yaml"], ["generate"]):
        passed, output = _run(collection, sys.executable, "-m", "antsibull_changelog", *command)
        if not passed:
            return False, output
    is_current = (collection / "CHANGELOG.md").read_text() == committed
    return is_current, "" if is_current else "CHANGELOG.md is stale; run `antsibull-changelog generate`\n"


def sanity(collection: Path, *arguments: str) -> tuple[bool, str]:
    """Run `ansible-test sanity` with these arguments or, with none, on everything that the collection ships."""
    passed, output = _run(collection, sys.executable, "-m", "tools.sanity", *(arguments or _SHIPPED))
    # ansible-test exits 0 when it finds nothing to test, and when it cannot run a checker.
    return passed and "Running sanity test" in output and "Skipping sanity test" not in output, output


def _run(collection: Path, *command: str) -> tuple[bool, str]:
    environment = {
        **os.environ,
        "ANSIBLE_COLLECTIONS_PATH": str(collection.parents[2]),
        "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false",
    }
    process = subprocess.run(command, cwd=collection, env=environment, capture_output=True, text=True, input="")
    return process.returncode == 0, process.stdout + process.stderr


if __name__ == "__main__":
    checks: dict[str, Callable[..., tuple[bool, str]]] = {
        "lint-changelog": lint_changelog,
        "lint-docs": lint_docs,
        "sanity": sanity,
    }
    with installed_copy() as copy:
        is_clean, report = checks[sys.argv[1]](copy, *sys.argv[2:])
    print(report, end="")
    sys.exit(not is_clean)
