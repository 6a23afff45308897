"""The real kubectl, for edits as people make them."""

import json
import subprocess

from tools.binaries import program


def kubectl(cluster, *arguments, stdin=None):
    command = [program("kubectl"), f"--kubeconfig={cluster.kubeconfig}", f"--cache-dir={cluster.directory}/cache"]
    done = subprocess.run([*command, *arguments], input=json.dumps(stdin), capture_output=True, text=True, env={})
    assert done.returncode == 0, done.stderr
    return done.stdout
