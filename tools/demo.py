"""Retires a node pool with no downtime on a throwaway real control plane, although one of the new pods crashes."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tools import binaries, objects
from tools.drain_proof_cases import Case
from tools.drain_proof_observer import Observer, Record, shortfalls
from tools.drain_proof_world import World, running_world, watching
from tools.environment import isolated_environment
from tools.kube import eventually
from tools.kubelet import Pod, Status, pod_statuses

SETTINGS = binaries.ROOT / "examples" / "settings.yml"
NAMESPACE = "shop"
# kubernetes.core and ansible-core give warnings about their own code, which would distract from the demo.
_QUIET = {"ANSIBLE_DEPRECATION_WARNINGS": "false", "PYTHONWARNINGS": "ignore"}


def heading(text: str) -> None:
    """Print a heading between two rules."""
    print(f"\n{'=' * 100}\n{text}\n{'=' * 100}", flush=True)


def run_playbook(environment: dict[str, str], expected: str, playbook: str, *variables: str) -> None:
    """Run one of the collection's playbooks, and end the demo unless the output contains `expected`."""
    command = ["ansible-playbook", f"podspec.core.{playbook}", *(word for text in variables for word in ("-e", text))]
    print("$", *command, flush=True)
    output = ""
    with subprocess.Popen(
        command,
        env=environment,
        cwd=binaries.ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        for line in process.stdout or ():
            output += line
            # Ansible's `fatal:` line only repeats the error.
            if line.strip() and not line.startswith("fatal: "):
                print(line, end="", flush=True)
    if expected not in " ".join(output.split()):
        sys.exit(f"The demo went wrong: expected {expected!r} in the output above.")


def the_shop() -> Case:
    """Return two pools, and an application in which only `search` is pinned to the old one."""
    shop = Case(0, NAMESPACE)
    for pool, group in (("old", "legacy"), ("new", "current")):
        shop.nodes += [objects.node(f"{pool}-{number}", {"pool": pool, "nodegroup": group}) for number in (1, 2)]
    for kind, app, replicas in (("Deployment", "web", 2), ("Deployment", "api", 1), ("StatefulSet", "db", 2)):
        shop.add_workload(kind, app, replicas, nodeSelector={})
    shop.add_workload("Deployment", "search", 1, nodeSelector={"pool": "old", "nodegroup": "legacy"})
    shop.add_budget("api", minAvailable=1)
    return shop


def show_pods(world: World, shop: Case) -> None:
    """Wait until no pod is starting or ending, and print the pods with their nodes."""
    wanted = sum(map(shop.pod_count, shop.workloads))
    eventually(lambda: world.has_settled(shop) and len(world.pods(shop)) == wanted, "the pods to be ready")
    print(f"\n{'POD':32}NODE")
    for pod in world.pods(shop):
        print(f"{pod['metadata']['name']:32}{pod['spec']['nodeName']}", flush=True)


def show_ready_counts(shop: Case, record: Record) -> None:
    """Print what the observer has seen, and end the demo if a workload has had too few ready pods."""
    print(f"\n{'WORKLOAD':12}{'REPLICAS':12}FEWEST READY AT ANY MOMENT")
    for app, fewest in record.fewest_ready.items():
        print(f"{app:12}{record.ready_before[app]:<12}{fewest}", flush=True)
    if shortfalls(shop, record):
        sys.exit("The demo went wrong: a workload has had fewer ready pods than its strategy allows.")


def api_crashes(pod: Pod) -> Status | None:
    """Give a new pod of `api` the status of a crash loop. This stands for a failure that no check could foresee."""
    return pod_statuses.crashing(pod) if pod["metadata"]["labels"]["app"] == "api" else None


def retire_the_pool(world: World, shop: Case, environment: dict[str, str]) -> None:
    """Run the demo's four steps."""
    heading("1. Can the pool go? `search` is pinned to it, and kubectl drain would hang on `api` and take `web` down")
    run_playbook(environment, "unpin: [nodegroup, pool]", "check", "check_without_nodes=pool=old")

    heading(f"2. Change only the workloads that cannot leave by themselves\n\n{SETTINGS.read_text()}")
    run_playbook(environment, "failed=0", "workloads", f"@{SETTINGS.relative_to(binaries.ROOT)}")

    heading("3. Drain. The new pod of `api` crashes, so the old one serves on, and the nodes are uncordoned")
    world.status_of = api_crashes
    run_playbook(environment, "keeps crashing", "drain", "drain_nodes=pool=old")
    world.status_of = lambda _pod: None
    show_pods(world, shop)

    heading("4. Once `api` is fixed, the same command finishes the drain")
    run_playbook(environment, "failed=0", "drain", "drain_nodes=pool=old")
    show_pods(world, shop)


def demo_on_a_cluster(home: Path) -> None:
    """Start a control plane with a small application, and run the demo on it before an observer."""
    heading("Starting etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback")
    with running_world() as world:
        shop, observer = the_shop(), Observer(world.kube)
        world.build(shop, starts_on_old_nodes=True)
        show_pods(world, shop)
        with watching(world.plane, "pods", observer.on_pod), observer.recording(shop) as record:
            retire_the_pool(world, shop, {**isolated_environment(home, world.plane.kubeconfig), **_QUIET})
        heading("The old pool is empty. An observer has watched every change to every pod")
        show_ready_counts(shop, record)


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
