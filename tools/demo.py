"""Retires a node pool on a throwaway real control plane, through a typo and a failed rollout, and undoes it."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from tools import binaries, objects
from tools.control_plane import control_plane
from tools.environment import isolated_environment
from tools.kube import Kube, eventually
from tools.kubelet import Kubelet, Pod, is_ready

SETTINGS = binaries.ROOT / "examples" / "settings.yml"
NAMESPACE = "shop"
# kubernetes.core and ansible-core give warnings about their own code, which would distract from the demo.
_QUIET = {"ANSIBLE_DEPRECATION_WARNINGS": "false", "PYTHONWARNINGS": "ignore"}


def heading(text: str) -> None:
    """Print a heading between two rules."""
    print(f"\n{'=' * 100}\n{text}\n{'=' * 100}", flush=True)


def run_playbook(environment: dict[str, str], expected: str, **variables: Any) -> None:
    """Run the workloads playbook, and end the demo unless the output contains `expected`."""
    command = ["ansible-playbook", "podspec.core.workloads", f"-e@{SETTINGS}", f"-e{json.dumps(variables)}"]
    output = ""
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            output += line
            # Ansible's `fatal:` line only repeats the error and the table, as JSON.
            if line.strip() and not line.startswith("fatal: "):
                print(line, end="", flush=True)
    if expected not in " ".join(output.split()):
        sys.exit(f"The demo went wrong: expected {expected!r} in the output above.")


def show_pods(kube: Kube) -> None:
    """Wait until every workload has one ready pod, and print the pods with their nodes."""

    def ready_pods() -> list[Pod] | None:
        pods = kube.items("v1", "Pod", NAMESPACE)
        has_one_per_workload = len(pods) == len(objects.shop_application(NAMESPACE))
        return pods if has_one_per_workload and all(is_ready(pod) for pod in pods) else None

    print(f"\n{'POD':32}NODE")
    for pod in eventually(ready_pods, "the pods to be ready"):
        print(f"{pod['metadata']['name']:32}{pod['spec']['nodeName']}", flush=True)


def crashes_on_the_new_pool(kube: Kube, pod: Pod) -> bool:
    """Return whether the pod is `search` on the new pool and, if it is, give it the status of a crash loop.

    This stands for a failure that no preflight could foresee.
    """
    crashes = pod["metadata"]["labels"]["app"] == "search" and pod["spec"]["nodeName"] in objects.POOL_NODES
    if crashes and not pod["status"].get("containerStatuses"):
        status = {"name": "app", "image": "app:1", "imageID": "", "ready": False, "restartCount": 3}
        state = {"waiting": {"reason": "CrashLoopBackOff"}}
        kube.patch(pod, {"status": {"containerStatuses": [{**status, "state": state}]}}, "status")
    return crashes


def retire_the_pool(kube: Kube, kubelet: Kubelet, environment: dict[str, str]) -> None:
    """Run the demo's four steps, and show the pods between them."""
    show_pods(kube)
    heading(f"The job: retire the pool `shared`\n\n{SETTINGS.read_text()}")

    heading("1. A typo is refused before anything is written")
    run_playbook(environment, "did you mean dedicated", workloads_defaults={"node_selector": "pool=dedicatd"})

    heading("2. The move goes in batches. `search` crashes on the new pool, and is rolled back")
    kubelet.unready = partial(crashes_on_the_new_pool, kube)
    run_playbook(environment, "Deployment shop/search rolled back")
    show_pods(kube)

    heading("3. Once `search` is fixed, the same command finishes the move")
    kubelet.unready = lambda _pod: False
    run_playbook(environment, "failed=0")
    show_pods(kube)

    heading("4. Undo, without the settings")
    undo = {"state": "absent", "owner": "*", "prune": True, "defaults": None, "components": None, "serial": None}
    run_playbook(environment, "failed=0", **{f"workloads_{name}": value for name, value in undo.items()})
    show_pods(kube)


def demo_on_a_cluster(home: Path) -> None:
    """Start a control plane with a small application, and run the demo on it."""
    heading("Starting etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback")
    with control_plane() as plane:
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        for manifest in (objects.namespace(NAMESPACE), *objects.shop_application(NAMESPACE)):
            plane.kube.create(manifest)
        with Kubelet(plane.kube, NAMESPACE).running() as kubelet:
            retire_the_pool(plane.kube, kubelet, {**isolated_environment(home, plane.kubeconfig), **_QUIET})


def demo_without_a_cluster(home: Path) -> None:
    """Show what the settings would change in a manifest, on a platform that cannot run a control plane."""
    heading(f"No control plane: {binaries.UNAVAILABLE}.\nShowing what the settings would change in a manifest.")
    variables = {"manifest": objects.shop_application(NAMESPACE)[0], **yaml.safe_load(SETTINGS.read_text())}
    message = "msg={{ manifest | podspec.core.explain(workloads_defaults) }}"
    command = ["ansible", "localhost", "-m", "debug", "-a", message, "-e", json.dumps(variables)]
    subprocess.run(command, env=isolated_environment(home), stdin=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="podspec-demo-") as directory:
        if binaries.AVAILABLE:
            demo_on_a_cluster(Path(directory))
        else:
            demo_without_a_cluster(Path(directory))
