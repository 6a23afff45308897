"""The environment for Ansible runs that must not see the user's cluster or configuration."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from tools.binaries import BUILD

_DROPPED_PREFIXES = ("ANSIBLE_", "HELM_", "K8S_AUTH_", "KUBE", "MOLECULE_", "PYTHONDONTWRITEBYTECODE", "XDG_")


def isolated_environment(home: Path, kubeconfig: Path | None = None) -> dict[str, str]:
    """Return environment variables that keep a program's files in `home`, and let it see only `kubeconfig`.

    This also creates an empty ansible.cfg in `home`.
    """
    config = home / "ansible.cfg"
    config.touch()
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_DROPPED_PREFIXES) and not name.lower().endswith("_proxy")
    }
    return {
        **inherited,
        "HOME": str(home),
        "TMPDIR": str(home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "KUBECONFIG": str(kubeconfig or home / "no-cluster"),
        "ANSIBLE_CONFIG": str(config),
        "ANSIBLE_COLLECTIONS_PATH": str(BUILD),
        "ANSIBLE_REMOTE_TMP": str(home / "remote"),
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
        "ANSIBLE_LOCALHOST_WARNING": "false",
        "ANSIBLE_NOCOLOR": "true",
        "ANSIBLE_PIPELINING": "true",
    }
