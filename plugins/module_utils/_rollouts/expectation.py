"""What an object and its pods must show once a run has written it, or has found it in place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._merge.containers import default_container
from .._objects.kinds import pod_template
from .._objects.reference import Manifest, ObjectRef
from .._predict.comparison import has_new_value, has_old_value, unmet_changes, unmet_restorations
from .._record.document import Document
from .._schema.changes import Change, Path
from .._schema.shapes import NODE_TERMS, TEMPLATE
from .._sources.custom.layout import MAIN_CONTAINER

# A field manager's name, and the time of its last write.
ManagerEntry = tuple[str, str]

# Kubernetes' own admission fills these fields of a new pod in, from a LimitRange, a ServiceAccount or a default class.
_FILLED_IN_BY_ADMISSION = ("resources", "imagePullSecrets", "priorityClassName", "serviceAccountName", "serviceAccount")
_NODE_CONDITION_TAINTS = "node.kubernetes.io/"
# The API server puts these values back when their fields are removed.
_API_DEFAULTS = {
    "dnsPolicy": ("ClusterFirst",),
    "enableServiceLinks": (True,),
    "imagePullPolicy": ("IfNotPresent", "Always"),
    "restartPolicy": ("Always",),
    "schedulerName": ("default-scheduler",),
    "terminationGracePeriodSeconds": (30,),
    "terminationMessagePolicy": ("File",),
}


class PartExpectation(NamedTuple):
    """What the pods of one part must show. The paths of the changes are those of a pod template."""

    # The owner's settings, which every pod must show.
    settings: Sequence[Change] = ()
    # The other changes, such as those of an undo. A pod template must show them, but admission may alter its pods.
    restored: Sequence[Change] = ()
    # Settings that admission has replaced in the object itself.
    overridden: Sequence[Change] = ()
    # Values that the resource drops, and that its operator is known to leave on the workload.
    kept_by_operator: Sequence[Change] = ()
    # The resource has no field through which the shared settings could reach this part.
    is_left_out: bool = False

    @property
    def is_empty(self) -> bool:
        """Whether any pod would do."""
        return not (self.settings or self.restored)


class Expectation(NamedTuple):
    """What one object and its pods must show."""

    ref: ObjectRef
    # An object that the run creates has no UID yet.
    uid: str | None = None
    # A built-in workload has one part, under the empty name.
    parts: Mapping[str, PartExpectation] = {}
    # The settings that are meant for all of a custom resource's pods, whatever their part.
    shared: Sequence[Change] = ()
    earlier_writes: Sequence[ManagerEntry] = ()


def combined(parts: Sequence[PartExpectation]) -> PartExpectation:
    """Return what a workload must show that runs all of these parts."""
    return PartExpectation(
        settings=[change for part in parts for change in part.settings],
        restored=[change for part in parts for change in part.restored],
        kept_by_operator=[change for part in parts for change in part.kept_by_operator],
        is_left_out=bool(parts) and all(part.is_left_out for part in parts),
    )


def for_workload(expected: PartExpectation, workload: Manifest, may_lack_containers: bool) -> PartExpectation:
    """Return the expectation with the workload's own name for the main container.

    An operator's table may list containers that the installed version does not make. `may_lack_containers` leaves
    their changes out.
    """
    template = pod_template(workload)
    main_container = _main_container([*expected.settings, *expected.restored], template)
    document = Document(TEMPLATE, template)

    def adapted(changes: Sequence[Change]) -> list[Change]:
        renamed = [_in_container(change, main_container) for change in changes]
        return [change for change in renamed if not (may_lack_containers and _lacks_container(document, change.path))]

    return expected._replace(
        settings=adapted(expected.settings),
        restored=adapted(expected.restored),
        kept_by_operator=adapted(expected.kept_by_operator),
    )


def unmet_in_template(expected: PartExpectation, template: Any) -> list[Change]:
    """Return the changes that a pod template does not show."""
    unmet = [*unmet_changes(expected.settings, template), *unmet_restorations(expected.restored, template)]
    return [change for change in unmet if not _removes_api_default(change)]


def unmet_in_bare_pod(expected: PartExpectation, pod: Manifest, is_new: bool) -> list[Change]:
    """Return the changes that a pod without a template does not show. `is_new` says that it came after the write."""
    return [change for change in unmet_in_template(expected, pod) if not (is_new and _admission_may_undo(change))]


def unmet_in_pod(expected: PartExpectation, pod: Manifest, workload_kind: str) -> list[Change]:
    """Return the settings that a pod lacks although it was made from a template that has them."""
    settings = [
        change
        for change in expected.settings
        if change.path[0] in ("metadata", "spec") and not _admission_may_undo(change)
        if not (workload_kind == "DaemonSet" and _daemon_set_controller_rewrites(change.path))
    ]
    return [change for change in unmet_changes(settings, pod) if not _removes_api_default(change)]


def _main_container(changes: Sequence[Change], template: Any) -> str:
    """Return the container that has most of the values that the changes give to the main container, or take from it."""
    names = [container["name"] for container in template["spec"]["containers"]]
    own_changes = [change for change in changes if {"name": MAIN_CONTAINER} in change.path]
    document, default = Document(TEMPLATE, template), default_container(template)

    def likeness(name: str) -> tuple[int, bool]:
        renamed = [_in_container(change, name) for change in own_changes]
        new_values = sum(change.after is not None and has_new_value(document, change) for change in renamed)
        old_values = sum(has_old_value(document, change) for change in renamed)
        return new_values + old_values, name == default

    return max(names, key=likeness)


def _in_container(change: Change, name: str) -> Change:
    path = tuple({"name": name} if step == {"name": MAIN_CONTAINER} else step for step in change.path)
    return change._replace(path=path)


def _lacks_container(document: Document, path: Path) -> bool:
    is_in_container = len(path) > 3 and path[1] in ("containers", "initContainers")
    return is_in_container and document.get((*path[:3], "name")) is None


def _removes_api_default(change: Change) -> bool:
    key = change.path[-1]
    return change.after is None and isinstance(key, str) and change.before in _API_DEFAULTS.get(key, ())


def _admission_may_undo(change: Change) -> bool:
    """Tell whether the change removes a value that Kubernetes' own admission may give to a new pod again."""
    if change.after is not None:
        return False
    return any(step in _FILLED_IN_BY_ADMISSION for step in change.path) or _tolerates_node_condition(change.path)


def _daemon_set_controller_rewrites(path: Path) -> bool:
    """The controller ties each pod to its node by affinity, and has it tolerate the node's conditions for good."""
    return path[1:] == NODE_TERMS[:-1] or _tolerates_node_condition(path)


def _tolerates_node_condition(path: Path) -> bool:
    if path[1:2] != ("tolerations",) or not isinstance(path[-1], dict):
        return False
    return str(path[-1].get("key", "")).startswith(_NODE_CONDITION_TAINTS)
