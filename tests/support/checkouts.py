"""Folders of manifests, and what the real kustomize makes of them."""

import subprocess

import yaml

from tools.binaries import program


def write_files(folder, files):
    """Write text or bytes as they are, and a mapping or a list of manifests as YAML."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = yaml.safe_dump_all([content] if isinstance(content, dict) else content, sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def built(folder):
    """Return the rendered objects by name, or None if the build fails."""
    done = subprocess.run([program("kubectl"), "kustomize", folder], capture_output=True, text=True, env={})
    if done.returncode:
        return None
    return {manifest["metadata"]["name"]: manifest for manifest in yaml.load_all(done.stdout, yaml.CSafeLoader)}
