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
    """Return the directory that holds all the programs. Without `bin_dir`, install them if need be."""
    directory = Path(bin_dir).absolute() if bin_dir else _cached_programs()
    missing = [name for name in _NEEDED if not shutil.which(directory / name)]
    if missing:
        raise PodspecError(
            f"test_cluster_bin_dir: {directory} has no {', '.join(missing)} to run; put them there, "
            "or leave the variable out to have them installed"
        )
    return directory


def minor_version(directory: Path) -> int:
    """Return the minor Kubernetes version of the API server in a directory, such as 34 for 1.34.3."""
    process = subprocess.run([directory / "kube-apiserver", "--version"], capture_output=True, text=True, check=False)
    match = re.search(r"v1\.([0-9]+)", process.stdout)
    if not match:
        raise PodspecError(f"test_cluster_bin_dir: {directory}/kube-apiserver gives no version; give a working one")
    return int(match[1])


def _cached_programs() -> Path:
    """Return the directory of the programs in the user's cache, after installing them on first use.

    They are not kept beside the cluster, because molecule empties that directory on every run.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "podspec.core")
    prefix = cache / f"kubernetes-{KUBERNETES}"
    cache.mkdir(parents=True, exist_ok=True)
    with locked(cache):
        if not (prefix / "installed").exists():
            _install(prefix)
            (prefix / "installed").touch()
    return prefix / "bin"


def _install(prefix: Path) -> None:
    alternative = "or set test_cluster_bin_dir to a directory with " + ", ".join(_NEEDED)
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise PodspecError(
            f"micromamba installs the cluster's programs, and it is not on the PATH; install it, {alternative}"
        )
    # An interrupted run may have left half an installation.
    shutil.rmtree(prefix, ignore_errors=True)
    options = ["--yes", "--quiet", f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
    process = subprocess.run([micromamba, "create", *options, *PACKAGES], capture_output=True, text=True, check=False)
    if process.returncode:
        raise PodspecError(f"micromamba failed; fix that, {alternative}. It said:\n{process.stderr[-1500:]}")
