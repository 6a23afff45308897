"""The pods that would replace a group of evicted pods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._cluster.ownership import has_controller
from ..._objects.kinds import dig, pod_template
from ..._objects.reference import Manifest
from ..._objects.status import is_held_back
from ..admission.dry_run import Admission, Admitted
from ..admission.quotas import ExceededQuota
from ..model import NewPod, Pod
from ..new_pods import requested_pod, requested_spec
from ..pod_groups import PodGroup


class Successors:
    """The pods that would replace one group. `try_placing_all` fills in what would become of them."""

    def __init__(self, group: PodGroup, admission: Admission, started_on: Sequence[str] = ()) -> None:
        """Take `started_on` for the nodes of the successors that a surge has started already."""
        self.group = group
        self.started_on = started_on
        self._admission = admission
        # The pod that the controller would ask for. It is None if the old pod has to stand in.
        self.requested_pod: Manifest | None = None
        if controller := _controller_to_go_by(group):
            old_pod = group.pods[0] if group.pods else None
            self.workload = group.as_workload(_next_labels(controller, old_pod), _next_spec(controller, old_pod))
            self.requested_pod = requested_pod(self.workload)
        else:
            old_admitted = group.admitted_pod()
            self.workload = group.as_workload(old_admitted.labels, old_admitted.spec)
        # Nothing makes a bare pod again.
        self.wanted = len(group.pods) - len(started_on) if group.pods and has_controller(group.pods[0]) else 0

        # A successor as admission would leave it. It stays None if admission would refuse it.
        self.pod: NewPod | None = None
        self.exceeded_quota: ExceededQuota | None = None
        self.allowed_by_quotas = self.wanted
        self.quota_shortage = ""
        self.has_quota = False
        # This names the quota that has no room for a successor beside its old pod.
        self.quota_against_surge = ""
        self.sample_nodes: list[str] = []
        self.placed: list[Pod] = []

    @property
    def unplaced(self) -> int:
        """The number of successors that would be created and have no place yet."""
        return self.allowed_by_quotas - len(self.placed) if self.pod else 0

    def admit(self) -> Admitted:
        """Return a successor as the API server would store it, or raise RefusedError."""
        if not self.requested_pod:
            return self.group.admitted_pod()
        return self._admission.admit(self.requested_pod, requested_spec(self.workload), is_outline=False)


def _controller_to_go_by(group: PodGroup) -> Manifest | None:
    """Return the controller if it can be read and would make the successors from its present template."""
    if group.controller and group.pods and is_held_back(group.controller, group.pods[0]):
        return None
    return group.controller


def _next_labels(controller: Manifest, old_pod: Manifest | None) -> dict[str, str]:
    """Return the template's labels, over the old pod's, which include those that the controller adds."""
    template_labels = dig(pod_template(controller), "metadata", "labels") or {}
    return {**(dig(old_pod, "metadata", "labels") or {}), **template_labels}


def _next_spec(controller: Manifest, old_pod: Manifest | None) -> dict[str, Any]:
    """Return the template's pod spec, with the volumes that a StatefulSet adds for its claim templates."""
    spec = pod_template(controller)["spec"]
    claim_templates = controller["spec"].get("volumeClaimTemplates") or ()
    claimed_names = {claim["metadata"]["name"] for claim in claim_templates}
    volumes = [volume for volume in spec.get("volumes") or () if volume["name"] not in claimed_names]
    if old_pod:
        volumes += [volume for volume in old_pod["spec"].get("volumes") or () if volume["name"] in claimed_names]
    else:
        # With no pod there may be no claim yet, but the API server refuses a mount that has no volume.
        volumes += [{"name": name, "emptyDir": {}} for name in sorted(claimed_names)]
    return {**spec, "volumes": volumes}
