"""Moves an application to a tainted pool on a throwaway real control plane, and moves it back."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from tools import binaries, objects
from tools.control_plane import control_plane
from tools.environment import isolated_environment
from tools.kube import Kube, eventually

SETTINGS = binaries.ROOT / "examples" / "settings.yml"
NAMESPACE = "eda"
_QUIET = {
    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false",
    "ANSIBLE_DEPRECATION_WARNINGS": "false",  # kubernetes.core's own.
    "PYTHONWARNINGS": "ignore",  # ansible-core's own.
}


def heading(text: str) -> None:
    print(f"\n{'=' * 100}\n{text}\n{'=' * 100}", flush=True)


def run_playbook(environment: dict[str, str], expected: str, *flags: str, **variables: Any) -> None:
    """`expected` is a part of the output that shows the step did what its heading says."""
    command = ["ansible-playbook", "podspec.core.workloads", f"-e@{SETTINGS}", f"-e{json.dumps(variables)}", *flags]
    output = ""
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            output += line
            if line.strip():
                print(line, end="", flush=True)
    if expected not in " ".join(output.split()):
        sys.exit(f"The demo went wrong: expected {expected!r} in the output above.")


def show_pods(kube: Kube, nodes: list[str]) -> None:
    """Waits until the real scheduler has bound each workload's pod to one of these nodes."""
    wanted = sorted(each["metadata"]["name"] for each in objects.eda_application(NAMESPACE))

    def settled() -> list[Any] | None:
        objects.mark_bound_pods_ready(kube, NAMESPACE)
        pods = kube.items("v1", "Pod", NAMESPACE)
        is_complete = sorted(pod["metadata"]["labels"]["app"] for pod in pods) == wanted
        return pods if is_complete and all(pod["spec"].get("nodeName") in nodes for pod in pods) else None

    print(f"\n{'POD':44}NODE")
    for pod in eventually(settled, f"the pods to land on {', '.join(nodes)}"):
        print(f"{pod['metadata']['name']:44}{pod['spec']['nodeName']}", flush=True)


def demo_on_a_cluster(home: Path) -> None:
    heading("Starting etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback")
    with control_plane() as plane:
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        for manifest in (objects.namespace(NAMESPACE), *objects.eda_application(NAMESPACE)):
            plane.kube.create(manifest)
        environment = {**isolated_environment(home, plane.kubeconfig), **_QUIET}
        show_pods(plane.kube, objects.SHARED_NODES)

        heading("1. A typo is refused before anything is written")
        run_playbook(environment, "did you mean dedicated", workloads_defaults={"node_selector": "pool=dedicatd"})

        heading(f"2. Move to the tainted pool\n\n{SETTINGS.read_text()}")
        run_playbook(environment, "failed=0", "--diff")
        show_pods(plane.kube, objects.POOL_NODES)

        heading("3. A second run changes nothing")
        run_playbook(environment, "changed=0 unreachable=0 failed=0")

        heading("4. Undo, with workloads_state=absent")
        run_playbook(environment, "failed=0", workloads_state="absent")
        show_pods(plane.kube, objects.SHARED_NODES)


def demo_without_a_cluster(home: Path) -> None:
    heading(f"No control plane: {binaries.UNAVAILABLE}.\nShowing what the settings would change in a manifest.")
    variables = {"manifest": objects.eda_application(NAMESPACE)[0], **yaml.safe_load(SETTINGS.read_text())}
    message = "msg={{ manifest | podspec.core.explain(workloads_defaults) }}"
    command = ["ansible", "localhost", "-m", "debug", "-a", message, "-e", json.dumps(variables)]
    subprocess.run(command, env=isolated_environment(home), stdin=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="podspec-demo-") as directory:
        (demo_on_a_cluster if binaries.AVAILABLE else demo_without_a_cluster)(Path(directory))
