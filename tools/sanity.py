"""`ansible-test sanity`, offline. Run it in a copy of the collection, as `tools.collection` does.

ansible-test downloads pip to build an environment for each checker. Here it gets this environment instead, whose
packages are pinned in requirements/dev.txt. The checkers, their settings and their choice of files are its own.
"""

from __future__ import annotations

import sys
import tempfile
import venv
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from ansible_test._internal import main
from ansible_test._internal.commands import sanity
from ansible_test._internal.host_configs import VirtualPythonConfig

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_TEMPLATING = ("Jinja2", "MarkupSafe", "PyYAML")
# These checkers must see only the packages listed here. The import checkers prove that a file needs no other package.
# The other two load Ansible and fail on any warning, and Ansible's optional packages may give warnings.
_PACKAGES_OF_CHECKER = {
    "import.module": (),
    "import.plugin": _TEMPLATING,
    "ansible-doc": (*_TEMPLATING, "packaging"),
    "validate-modules": (*_TEMPLATING, "antsibull-docs-parser", "voluptuous"),
}


def run(arguments: list[str], scratch: Path) -> None:
    """Run `ansible-test sanity`, with the checkers' environments built in `scratch` from installed packages."""

    def environment_for(_args: Any, _python: Any, checker: str, **_options: Any) -> VirtualPythonConfig:
        path = sys.executable
        if checker in _PACKAGES_OF_CHECKER:
            path = _bare_python(scratch / checker, _PACKAGES_OF_CHECKER[checker])
        return VirtualPythonConfig(version=PYTHON, path=path)

    vars(sanity).update(create_sanity_virtualenv=environment_for, check_sanity_virtualenv_yaml=lambda _python: True)
    main(["ansible-test", "sanity", "--local", "--python", PYTHON, *arguments])


def _bare_python(home: Path, packages: tuple[str, ...]) -> str:
    """Create a virtual environment that has only these packages, and return the path of its Python."""
    venv.create(home, symlinks=True)
    site_packages = home / "lib" / f"python{PYTHON}" / "site-packages"
    for package in map(distribution, packages):
        # A package's scripts are listed under "..", since they lie outside site-packages.
        top_level_names = {file.parts[0] for file in package.files or ()} - {".."}
        for name in top_level_names:
            (site_packages / name).symlink_to(str(package.locate_file(name)))
    return str(home / "bin" / "python")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        run(sys.argv[1:], Path(directory))
