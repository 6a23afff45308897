"""Installs the real Kubernetes programs from conda-forge into the checkout."""

from __future__ import annotations

import platform
import subprocess
import sys
from pathlib import Path

from plugins.module_utils._test_cluster.programs import PACKAGES

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / ".build"

TOOLSETS = {
    "kubernetes": PACKAGES,
    "kubernetes-1.17": ["kubernetes-server ==1.17.5"],
    "kubernetes-1.22": ["kubernetes-server ==1.22.4"],
    "kubernetes-1.23": ["kubernetes-server ==1.23.6"],
    "helm-3": ["kubernetes-helm ==3.19.0"],
    "helm-4": ["kubernetes-helm ==4.2.0"],
    "actionlint": ["actionlint ==1.7.12"],
}
# These are installed only when a differential test asks for them.
OLDER_CLUSTERS = {"kubernetes-1.29": ["kubernetes-server ==1.29.4"], "kubernetes-1.33": ["kubernetes-server ==1.33.4"]}

AVAILABLE = (platform.system(), platform.machine()) == ("Linux", "x86_64")
UNAVAILABLE = (
    f"the pinned Kubernetes programs exist for Linux x86_64 only, not {platform.system()} {platform.machine()}"
)


def program(name: str, toolset: str = "kubernetes") -> Path:
    """Return the path of an installed program. A toolset is a group of packages with a directory of its own."""
    path = BUILD / "programs" / toolset / "bin" / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run `make binaries`")
    return path


def install(toolset: str, specs: list[str]) -> None:
    """Install a toolset, unless it is already installed from the same package specs."""
    prefix = BUILD / "programs" / toolset
    stamp = prefix / "installed"
    if stamp.exists() and stamp.read_text().splitlines() == specs:
        return
    print(f"Installing {', '.join(specs)} from conda-forge", flush=True)
    subprocess.run([sys.executable, "-m", "tools.conda", prefix, BUILD / "conda-cache", *specs], cwd=ROOT, check=True)
    stamp.write_text("\n".join(specs))


def main(toolsets: list[str]) -> None:
    """Install the named toolsets or, with none named, all that `make test` needs."""
    if not AVAILABLE:
        print(f"Skipping everything that needs a control plane: {UNAVAILABLE}.")
        return
    for toolset in toolsets or TOOLSETS:
        install(toolset, TOOLSETS[toolset])


if __name__ == "__main__":
    main(sys.argv[1:])
