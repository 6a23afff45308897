"""Folders of manifests, and what the real kustomize makes of them."""

import subprocess

import yaml

from ansible_collections.podspec.core.plugins.module_utils._commands.manifests.command import manifests
from ansible_collections.podspec.core.plugins.module_utils._commands.manifests.request import OPTIONS
from tests.support.host import Host
from tools.binaries import program


def write_files(folder, files):
    """Write text or bytes as they are, and a mapping or a list of manifests as YAML."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = yaml.safe_dump_all([content] if isinstance(content, dict) else content, sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def written(path, kubeconfig=None, check_mode=False, fails=False, **options):
    """Run podspec.core.manifests in this process. Without a cluster or a snapshot there is no preflight."""
    defaults = {name: option.get("default") for name, option in OPTIONS.items()}
    if not (kubeconfig or options.get("snapshot")):
        defaults["preflight"] = "skip"
    return Host(kubeconfig, check_mode).run(manifests, {**defaults, "path": str(path), **options}, "", fails=fails)


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def built(folder):
    """Return the rendered objects by name, or None if the build fails."""
    done = subprocess.run([program("kubectl"), "kustomize", folder], capture_output=True, text=True, env={})
    if done.returncode:
        return None
    return {manifest["metadata"]["name"]: manifest for manifest in yaml.load_all(done.stdout, yaml.CSafeLoader)}
