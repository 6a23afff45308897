"""The observer of the proof of the wait. It shares no code with the collection, and knows a pod by its label."""

from __future__ import annotations

from typing import Any

from tools.kube import Kube
from tools.wait_proof_cases import PARTS, RESOURCE_KIND, Case, Manifest, pod_count


def mismatches(kube: Kube, case: Case, rows: list[dict[str, Any]]) -> list[str]:
    """Return all that is not as the case has asked, but for the pods that an unverified row names."""
    pods = [pod for pod in kube.items("v1", "Pod", case.namespace) if "deletionTimestamp" not in pod["metadata"]]
    named = " ".join(row.get("msg", "") for row in rows if row.get("verified") is False).replace(",", " ").split()
    faults = []
    for manifest in case.objects:
        name = manifest["metadata"]["name"]
        own_pods = [pod for pod in pods if pod["metadata"]["labels"]["app"] == name]
        if len(own_pods) < pod_count(manifest):
            faults.append(f"{name} has {len(own_pods)} pods")
        for pod in own_pods:
            if pod["metadata"]["name"] not in named:
                faults += [f"pod {pod['metadata']['name']} {fault}" for fault in _faults_of_pod(case, pod)]
        for template in _templates(kube.get(manifest)):
            faults += [f"{name} {fault}" for fault in _settings_lacking(case, template)]
    return faults


def _faults_of_pod(case: Case, pod: Manifest) -> list[str]:
    faults = _settings_lacking(case, pod)
    conditions = {condition["type"]: condition["status"] for condition in pod["status"].get("conditions", ())}
    if conditions.get("Ready") != "True":
        faults.append("is not ready")
    if any(container["restartCount"] for container in pod["status"].get("containerStatuses", ())):
        faults.append("has restarted")
    return faults


def _settings_lacking(case: Case, pod: Manifest) -> list[str]:
    return [f"lacks {setting.layer}" for setting in case.settings if not setting.is_shown_by(pod)]


def _templates(stored: Manifest) -> list[Manifest]:
    if stored["kind"] == RESOURCE_KIND:
        return [stored["spec"][part]["template"] for part in PARTS]
    return [stored["spec"]["template"]]
