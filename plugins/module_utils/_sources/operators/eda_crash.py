"""Tells whether the installed eda-server-operator is one that crashes on any node selector or toleration.

Up to version 1.0.2, the CRD takes a mapping and a list there, and the templates pipe them into `indent`, which takes
only text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._objects.kinds import dig, display_name, pod_template
from ..._objects.reference import Manifest
from ..custom.layout import Crash
from ..custom.matching import pod_labels
from .installation import Installation
from .operator_sdk import PART_OF

# The keys of a block that cause the crash, with the pod fields that they stand for.
CRASHING_FIELDS = {"node_selector": "nodeSelector", "tolerations": "tolerations"}

_LAST_CRASHING_VERSION = (1, 0, 2)
_ERROR = "unsupported operand type(s) for +="
_VERSION_LABEL = "app.kubernetes.io/operator-version"
# A mirror keeps this end of the image's name. An image under any other name may have been rebuilt with the fix.
_UPSTREAM_IMAGE = "ansible/eda-server-operator"
_FIX = (
    "To fix: run an operator image that is built from upstream's main branch, or change one line for each value in its "
    "templates, to `node_selector | podspec.core.node_selector | to_nice_yaml | indent(width=8)` and the same for "
    "tolerations (see docs/reference/operators.md in this collection)"
)


class _Version(NamedTuple):
    """An operator version, and the words that say where it was read."""

    number: tuple[int, ...]
    evidence: str


def is_crd_of_old_release(installation: Installation) -> bool:
    """Tell whether the CRD is that of 1.0.2 or earlier: it lacks the fields that upstream added right after the fix."""
    return installation.lacks("ui_disabled") and installation.lacks("event_stream")


def placement_crash(installation: Installation, has_rendered_placement: bool) -> Crash | None:
    """Return the crash that a selector or a toleration will cause or may cause, or None if the operator is sound.

    `has_rendered_placement` says that the operator has put such values on the resource's workloads before.
    """
    if _status_shows_crash(installation.resource):
        return _certain_crash("the resource's status shows that error")
    operators = list(_operator_containers(installation))
    if operators:
        versions = [_running_version(deployment, container, installation) for deployment, container in operators]
    else:
        # A rebuilt image keeps the version in the label, so workloads with placement outweigh the label.
        versions = [None if has_rendered_placement else _labelled_version(installation)]
    known = [version for version in versions if version]
    crashing = [version for version in known if version.number <= _LAST_CRASHING_VERSION]
    if len(crashing) == len(versions):
        return _certain_crash(crashing[0].evidence)
    is_newer = len(known) == len(versions) and not crashing
    if is_newer or has_rendered_placement or not (crashing or is_crd_of_old_release(installation)):
        return None
    evidence = crashing[0].evidence if crashing else "its CRD is that of eda-server-operator 1.0.2 or earlier"
    message = (
        f"its operator may crash: {evidence}, and an unpatched operator of that version fails on any node selector or "
        f'toleration with "{_ERROR}". If the pods do not move, look for that in the operator\'s log. {_FIX}'
    )
    return Crash(message, is_certain=False)


def _certain_crash(evidence: str) -> Crash:
    message = (
        f'eda-server-operator up to 1.0.2 crashes on any node selector or toleration with "{_ERROR}", and {evidence}. '
        f"Unless you have patched that operator, no pod would move. {_FIX}."
    )
    return Crash(message, is_certain=True)


def _status_shows_crash(resource: Manifest) -> bool:
    conditions = dig(resource, "status", "conditions") or ()
    failures = [condition for condition in conditions if dig(condition, "type") == "Failure"]
    return any(failure.get("status") == "True" and _ERROR in str(failure.get("message")) for failure in failures)


def _operator_containers(installation: Installation) -> Iterator[tuple[Manifest, dict[str, Any]]]:
    """Yield the operator containers that watch the resource's namespace, each with its Deployment."""
    namespace = dig(installation.resource, "metadata", "namespace")
    if not namespace:
        return
    deployments = installation.context.items("apps/v1", "Deployment", namespace)
    # The operator usually runs beside its resource. Searching the cluster is worth it only if the CRD is suspect.
    if is_crd_of_old_release(installation) and not any(map(_operator_container, deployments)):
        deployments = installation.context.items("apps/v1", "Deployment", None)
    for deployment in deployments:
        container = _operator_container(deployment)
        if container and _watches(deployment, container, namespace):
            yield deployment, container


def _operator_container(deployment: Manifest) -> dict[str, Any] | None:
    for container in pod_template(deployment)["spec"]["containers"]:
        repository, _tag = _split_image(container.get("image", ""))
        if container["name"] == "eda-manager" or repository.endswith("eda-server-operator"):
            return container
    return None


def _watches(deployment: Manifest, container: dict[str, Any], namespace: str) -> bool:
    """Tell whether the operator's WATCH_NAMESPACE covers the namespace. An empty value covers them all."""
    variable = _env_entry(container, "WATCH_NAMESPACE")
    if "olm.targetNamespaces" in str(dig(variable, "valueFrom", "fieldRef", "fieldPath")):
        watched = dig(pod_template(deployment), "metadata", "annotations", "olm.targetNamespaces")
    elif "valueFrom" in variable:
        watched = deployment["metadata"]["namespace"]
    else:
        watched = variable.get("value")
    return not watched or namespace in [name.strip() for name in watched.split(",")]


def _running_version(deployment: Manifest, container: dict[str, Any], installation: Installation) -> _Version | None:
    """Return the version of an operator container, or None unless it runs one of upstream's numbered images."""
    repository, tag = _split_image(container.get("image", ""))
    if not f"/{repository}".endswith(f"/{_UPSTREAM_IMAGE}"):
        return None
    version = _env_entry(container, "OPERATOR_VERSION").get("value", "") if tag in ("", "latest") else tag
    if number := _version_number(version):
        return _Version(number, f"{display_name(deployment)} runs version {version}")
    return _labelled_version(installation) if tag in ("", "latest") else None


def _labelled_version(installation: Installation) -> _Version | None:
    """Return the version with which the operator has labelled the resource's pods, or None."""
    name = dig(installation.resource, "metadata", "name")
    labelled = [workload for workload in installation.labelled_workloads if pod_labels(workload).get(PART_OF) == name]
    for workload in (*installation.owned_workloads, *labelled):
        labels = pod_labels(workload)
        if number := _version_number(labels.get(_VERSION_LABEL, "")):
            return _Version(number, f"{display_name(workload)} was made by version {labels[_VERSION_LABEL]}")
    return None


def _env_entry(container: dict[str, Any], name: str) -> dict[str, Any]:
    return next((entry for entry in container.get("env") or () if entry["name"] == name), {})


def _split_image(image: str) -> tuple[str, str]:
    """Return an image's repository and tag, without any digest."""
    name = image.partition("@")[0]
    repository, colon, tag = name.rpartition(":")
    # A colon before the last slash belongs to the registry's port.
    return (repository, tag) if colon and "/" not in tag else (name, "")


def _version_number(text: str) -> tuple[int, ...] | None:
    match = re.fullmatch(r"v?([0-9]+)\.([0-9]+)\.([0-9]+)", text)
    return tuple(map(int, match.groups())) if match else None
