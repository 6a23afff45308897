"""Says what keeps a pod from being ready, from what its scheduler and its kubelet report.

No text quotes what a container has printed, and the kubelet's messages are shown without env values.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._cluster.reader import ClusterReader
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import find_condition
from .._redact import redacted_message, secrets_in
from .events import events_of
from .revisions import revision_of

# A registry may be away for a moment, a Secret may be about to arrive, and a container may crash once or twice.
PATIENCE = 15
_CRASHES_FOR_A_LOOP = 3
_LONGEST_MESSAGE = 400

_INVALID_IMAGE_REASONS = ("InvalidImageName", "ErrImageNeverPull")
_PULL_REASONS = (
    "ErrImagePull",
    "ImagePullBackOff",
    "ImageInspectError",
    "RegistryUnavailable",
    "SignatureValidationFailed",
)
_START_REASONS = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")
# The message of a failed hook may hold the hook's output, so it is not quoted.
_HOOK_REASONS = ("PreCreateHookError", "PreStartHookError", "PostStartHookError")
_STARTING_REASONS = ("ContainerCreating", "PodInitializing")

# The kubelet reports these only as events, while the pod's status says no more than ContainerCreating.
_SETUP_FAILURES = ("FailedMount", "FailedMapVolume", "FailedAttachVolume", "FailedCreatePodSandBox")
# Any of these events shows that the pod's volumes and sandbox have been set up since.
_PAST_SETUP = ("Pulling", "Pulled", "Created", "Started")
_SIGNS_OF_A_MISSING_SOURCE = ('" not found', "references non-existent", "hostPath type check failed")


class Trouble(NamedTuple):
    """Why a pod is not ready, or what else holds a rollout up."""

    text: str
    # The trouble will not fix itself once it has lasted this many seconds. With None, it may do so at any time.
    patience: float | None = None
    # No node takes the pod for now.
    is_unscheduled: bool = False
    # The pod gives no cause, and may be just starting.
    is_vague: bool = False

    @property
    def is_worse_than_starting(self) -> bool:
        """Whether the pod is doing worse than merely starting."""
        return self.patience is not None or self.is_unscheduled


def gravest(troubles: Iterable[Trouble]) -> Trouble | None:
    """Return the trouble that ends a wait soonest, or else the one that says the most."""

    def rank(trouble: Trouble) -> tuple[float, bool, bool]:
        patience = float("inf") if trouble.patience is None else trouble.patience
        return patience, trouble.is_vague, not trouble.is_unscheduled

    return min(troubles, key=rank, default=None)


def pod_title(pod: Manifest) -> str:
    """Return how a message names a pod, with its revision if it has one."""
    name, revision = pod["metadata"]["name"], revision_of(pod)
    return f"pod {name} (revision {revision})" if revision else f"pod {name}"


def container_statuses(pod: Manifest) -> list[dict[str, Any]]:
    """Return the statuses of the pod's init containers and containers."""
    status = pod.get("status") or {}
    return [*(status.get("initContainerStatuses") or ()), *(status.get("containerStatuses") or ())]


def is_failed_by_node(pod: Manifest) -> bool:
    """Return whether the pod's node has refused, evicted or stopped it. Only then is `status.reason` set."""
    return dig(pod, "status", "phase") == "Failed" and bool(dig(pod, "status", "reason"))


def trouble_of(pod: Manifest) -> Trouble:
    """Return why a pod is not ready, as far as its own status tells."""
    title = pod_title(pod)
    if is_failed_by_node(pod):
        return Trouble(f"{title} {_what_the_node_did(pod)}")
    if unscheduled := find_condition(pod, "PodScheduled", "False"):
        cause = unscheduled.get("message") or unscheduled.get("reason")
        return Trouble(f"{title} is Pending: {cause}", is_unscheduled=True)
    troubles = (_container_trouble(pod, status) for status in container_statuses(pod))
    trouble = gravest(filter(None, troubles))
    if trouble is None:
        return Trouble(f"{title} is not ready", is_vague=True)
    return trouble._replace(text=f"{title}: {trouble.text}")


def is_only_starting(pod: Manifest) -> bool:
    """Return whether the pod has not started yet, and nothing keeps it from starting."""
    return dig(pod, "status", "phase") == "Pending" and not trouble_of(pod).is_worse_than_starting


def trouble_with_events(pod: Manifest, reader: ClusterReader) -> Trouble:
    """Return why a pod is not ready, with what the events add about a pod that has not started."""
    trouble = trouble_of(pod)
    is_being_set_up = pod["spec"].get("nodeName") and dig(pod, "status", "phase") == "Pending"
    if not (trouble.is_vague and is_being_set_up):
        return trouble
    events = events_of(reader, pod, *_SETUP_FAILURES, *_PAST_SETUP)
    if not events or any(event["reason"] in _PAST_SETUP for event in events):
        return trouble
    # Prefer the event that names the cause, because later ones only report a time-out.
    lasting = list(filter(_names_a_missing_source, events))
    event = (lasting or events)[-1]
    text = f"{pod_title(pod)} cannot start ({event['reason']}){_quoted(event.get('message'), pod)}"
    return Trouble(text, PATIENCE if lasting else None)


def last_ending(pod: Manifest, status: dict[str, Any]) -> str:
    """Return how a container last ended, such as `exit code 1`, or empty text if it never has."""
    ending = dig(status, "state", "terminated") or dig(status, "lastState", "terminated")
    if not ending:
        return ""
    if ending.get("reason") != "OOMKilled":
        return f"exit code {ending.get('exitCode')}"
    containers = [*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]]
    container = next((container for container in containers if container["name"] == status["name"]), None)
    limit = dig(container, "resources", "limits", "memory") or dig(pod, "spec", "resources", "limits", "memory")
    return f"OOMKilled at its memory limit of {limit}" if limit else "OOMKilled, though it has no memory limit"


def _container_trouble(pod: Manifest, status: dict[str, Any]) -> Trouble | None:
    name, reason = status["name"], dig(status, "state", "waiting", "reason")
    if reason == "CrashLoopBackOff" or _has_just_crashed(status):
        return _crash_trouble(pod, status, reason)
    if not reason or reason in _STARTING_REASONS:
        return None
    message = _quoted(dig(status, "state", "waiting", "message"), pod)
    if reason in (*_INVALID_IMAGE_REASONS, *_PULL_REASONS):
        text = f"the image {status.get('image')} cannot be pulled ({reason}){message}"
        return Trouble(text, 0 if reason in _INVALID_IMAGE_REASONS else PATIENCE)
    if reason in _START_REASONS:
        return Trouble(f"container {name} cannot start ({reason}){message}", PATIENCE)
    return Trouble(f"container {name} is waiting ({reason})", PATIENCE if reason in _HOOK_REASONS else None)


def _has_just_crashed(status: dict[str, Any]) -> bool:
    """Between two tries, the kubelet shows a container as terminated for a while before it shows the back-off."""
    return bool(dig(status, "state", "terminated", "exitCode"))


def _crash_trouble(pod: Manifest, status: dict[str, Any], reason: str | None) -> Trouble:
    name, ending, restarts = status["name"], last_ending(pod, status), status.get("restartCount", 0)
    if not reason and not restarts:
        return Trouble(f"container {name} has crashed ({ending}); see kubectl logs")
    details = ", ".join(filter(None, (reason, ending and f"last with {ending}")))
    text = f"container {name} keeps crashing ({details}); see kubectl logs"
    return Trouble(text, 0 if restarts >= _CRASHES_FOR_A_LOOP else PATIENCE)


def _what_the_node_did(pod: Manifest) -> str:
    reason, message = pod["status"]["reason"], pod["status"].get("message") or ""
    # A node under pressure gives the reason Evicted to the pods that it refuses, too.
    if message.startswith("Pod was rejected") or reason.startswith("OutOf"):
        deed = "was refused by"
    else:
        deed = "was evicted from" if reason == "Evicted" else "was stopped on"
    return f"{deed} the node {pod['spec'].get('nodeName')} ({reason}){_quoted(message, pod)}"


def _names_a_missing_source(event: Manifest) -> bool:
    message = event.get("message") or ""
    return event["reason"] == "FailedMount" and any(sign in message for sign in _SIGNS_OF_A_MISSING_SOURCE)


def _quoted(message: str | None, pod: Manifest) -> str:
    """Return a kubelet's message as the end of a sentence, or empty text if there is none."""
    if not message:
        return ""
    return f": {redacted_message(message, secrets_in(pod))[:_LONGEST_MESSAGE].strip()}"
