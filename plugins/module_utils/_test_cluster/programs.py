"""Finds the programs of a control plane, or installs them from conda-forge."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from .._errors import PodspecError
from .locks import locked

KUBERNETES = "1.34.3"
PACKAGES = [f"kubernetes-server =={KUBERNETES}", f"kubernetes-client =={KUBERNETES}", "etcd ==3.4.16"]
_NEEDED = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager")


def find_programs(bin_dir: str | None) -> Path:
    """The directory that holds them all."""
    directory = Path(bin_dir).absolute() if bin_dir else _installed()
    if missing := [name for name in _NEEDED if not shutil.which(directory / name)]:
        raise PodspecError(
            f"test_cluster_bin_dir: {directory} has no {', '.join(missing)} to run; put them there, "
            "or leave the variable out to have them installed"
        )
    return directory


def minor_release(directory: Path) -> int:
    done = subprocess.run([directory / "kube-apiserver", "--version"], capture_output=True, text=True, check=False)
    if not (match := re.search(r"v1\.([0-9]+)", done.stdout)):
        raise PodspecError(f"test_cluster_bin_dir: {directory}/kube-apiserver gives no version; give a working one")
    return int(match[1])


def _installed() -> Path:
    """In the user's cache, since molecule empties its own directory on every run."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "podspec.core")
    prefix = cache / f"kubernetes-{KUBERNETES}"
    cache.mkdir(parents=True, exist_ok=True)
    with locked(cache):
        if not (prefix / "installed").exists():
            _install(prefix)
            (prefix / "installed").touch()
    return prefix / "bin"


def _install(prefix: Path) -> None:
    mend = "or set test_cluster_bin_dir to a directory with " + ", ".join(_NEEDED)
    if not (micromamba := shutil.which("micromamba")):
        raise PodspecError(f"micromamba installs the cluster's programs, and it is not on the PATH; install it, {mend}")
    shutil.rmtree(prefix, ignore_errors=True)  # What an interrupted run has left.
    options = ["--yes", "--quiet", f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
    done = subprocess.run([micromamba, "create", *options, *PACKAGES], capture_output=True, text=True, check=False)
    if done.returncode:
        raise PodspecError(f"micromamba failed; mend that, {mend}. It said:\n{done.stderr[-1500:]}")
