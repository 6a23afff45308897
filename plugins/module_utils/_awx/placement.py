"""The workloads that the operator and AWX will make of a resource, for the preflight."""

from __future__ import annotations

from typing import Any

from .._converge.checks import placements_of
from .._converge.plan import Run
from .._k8s.api import ApiError
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._placement.result import Placement
from .._sources.awx.fields import JOBS

_LABEL = "app.kubernetes.io/"


def place(run: Run, awx: Manifest, pods: dict[str, dict[str, Any]], mode: str) -> dict[str, Placement]:
    """The preflight's verdict for each of these components' pods."""
    workloads = {
        component: workload for component, pod in pods.items() if (workload := _workload(run, awx, component, pod))
    }
    placements = placements_of(run, list(workloads.values()), mode, "awx_preflight")
    return {
        component: each._replace(refusal=each.refusal and f"{ObjectRef.of(workload)}: {each.refusal}")
        for (component, workload), each in zip(workloads.items(), placements)
    }


def _workload(run: Run, awx: Manifest, component: str, pod: dict[str, Any]) -> Manifest | None:
    name, namespace, spec = awx["metadata"]["name"], awx["metadata"]["namespace"], awx["spec"]
    if component == JOBS:
        metadata = {"namespace": namespace, **pod.get("metadata", {}), "name": "automation-job"}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod["spec"]}
    labels = {f"{_LABEL}part-of": name, f"{_LABEL}managed-by": "awx-operator"}
    if component == "postgres":
        # The live one has the volume, which may tie the database to a zone.
        if live := _live_database(run, namespace, labels):
            return {**live, "spec": {**live["spec"], "template": {**live["spec"]["template"], "spec": pod["spec"]}}}
        if spec.get("postgres_configuration_secret"):
            return None  # The database is elsewhere.
    replicas = 1 if component == "postgres" else spec.get(f"{component}_replicas", spec.get("replicas", 1))
    labels[f"{_LABEL}name"] = f"{name}-{component}"
    labels[f"{_LABEL}component"] = "database" if component == "postgres" else "awx"
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet" if component == "postgres" else "Deployment",
        "metadata": {"name": f"{name}-{component}", "namespace": namespace},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {f"{_LABEL}name": f"{name}-{component}"}},
            "template": {"metadata": {"labels": labels}, "spec": pod["spec"]},
        },
    }


def _live_database(run: Run, namespace: str, labels: dict[str, str]) -> Manifest | None:
    try:
        found = run.api.items("apps/v1", "StatefulSet", namespace)
    except ApiError as error:
        if error.status != 403:
            raise
        return None
    own = (each for each in found if labels.items() <= dig(each, "spec", "template", "metadata", "labels").items())
    return next(own, None)
