"""The admission role, from its variables to its result."""

from __future__ import annotations

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from .._admission_policy.conformance import nonconforming_pods
from .._admission_policy.placement import TOLERATIONS, PolicyPlacement, read_name, read_placement
from .._admission_policy.policy import BINDING, GROUP, MANAGED_BY, PLACEMENT, POLICY, compile_policy
from .._admission_policy.probe import matching_labels, wait_for_policy
from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import placements_of, read_check
from .._plan.edits import Edit, as_plan, plan_replacement
from .._plan.plan import Plan, Write
from .._predict.result import Candidate, Check
from .._report.rows import Row
from .._run.host import Host
from .._run.loop import converge
from .._run.pace import Pace
from .._schema.changes import Change, changes_between
from .._schema.shapes import Shape

_VERSIONS = ("v1", "v1beta1", "v1alpha1")
_NOT_SERVED = (
    f"the cluster serves no {POLICY}. It is on by default from Kubernetes 1.36. On 1.34 and 1.35, start kube-apiserver "
    f"with --feature-gates=MutatingAdmissionPolicy=true and --runtime-config={GROUP}/v1beta1=true. "
    "Otherwise use the workloads, helm or awx role, which need nothing enabled"
)
_PLACEMENT_SHAPE = Shape("struct", fields={"tolerations": TOLERATIONS})


class Request(NamedTuple):
    name: str
    placement: PolicyPlacement | None  # None for a removal.
    check: Check


def apply_admission(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    # For a removal the settings are not read, so that a mistake in them cannot block it.
    placement = read_placement(options, host.warn) if options["state"] == "present" else None
    check = read_check(options, "admission_", host.warn, is_undo=placement is None)
    request = Request(read_name(options["name"] or ""), placement, check)
    awaited = placement or host.read(installed_placement, request.name)
    report = converge(host, plan_admission, request, Pace(int(options["retries"])))
    in_force = False
    pods: list[dict[str, Any]] = []
    try:
        if awaited and not report.has_failed:
            in_force, pods = host.read(policy_status, request, awaited, int(options["wait_timeout"]))
    except PodspecError as error:
        report = report._replace(error=str(error))
    result = report.result()
    if pods:
        result["table"] += ["These pods do not conform:"]
        result["table"] += [f"  {pod['namespace']}/{pod['name']}: {pod['reason']}" for pod in pods]
    return {**result, "in_force": in_force, "nonconforming": pods}


def installed_placement(access: ClusterAccess, name: str) -> PolicyPlacement | None:
    version = _served_version(access.reader)
    recorded = recorded_placement(_own_object(access.reader, version, POLICY, name)) if version else {}
    return PolicyPlacement(**recorded) if recorded else None


def policy_status(
    access: ClusterAccess, request: Request, awaited: PolicyPlacement, timeout: int
) -> tuple[bool, list[dict[str, Any]]]:
    """Whether a dry-run pod showed the policy at work, and the running pods that came before it."""
    is_wanted = request.placement is not None
    is_shown = not access.check_mode and wait_for_policy(
        access.reader.api, request.name, awaited, is_wanted, timeout, access.warn
    )
    return (is_shown, nonconforming_pods(access.reader, awaited, access.warn)) if is_wanted else (False, [])


def plan_admission(access: ClusterAccess, request: Request, only: Collection[ObjectRef] | None) -> Plan:
    name, placement, check = request
    version = _served_version(access.reader)
    if placement and not version:
        raise PodspecError(_NOT_SERVED)
    live = [_own_object(access.reader, version, kind, name) for kind in (POLICY, BINDING)] if version else []
    if placement and version:
        matching_labels(placement.label_selector)  # Refuses a selector that no pod can match.
        _warn_of_missing_namespaces(access, placement)
        edits = [_edit(access, *pair) for pair in zip(live, compile_policy(name, placement, version))]
        if placement.node_selector and any(edit.write for edit in edits):
            # A dry run would show the policy that is there now, not the new one.
            for judged in placements_of(access, [Candidate(_plain_pod(placement))], check, dry_runs=False):
                edits[0] = edits[0].placed({"": judged})
    else:
        edits = [_removal(each) for each in reversed(live) if each]
    return as_plan([edit for edit in edits if only is None or edit.row.ref in only])


def _served_version(reader: ClusterReader) -> str | None:
    for version in _VERSIONS:
        if reader.find_kind(POLICY, f"{GROUP}/{version}"):
            return f"{GROUP}/{version}"
    return None


def _own_object(reader: ClusterReader, version: str, kind: str, name: str) -> Manifest | None:
    live = reader.get(kind, None, name, version)
    if live and not MANAGED_BY.items() <= (live["metadata"].get("labels") or {}).items():
        raise PodspecError(f"{display_name(live)} exists, and this role did not make it; choose another admission_name")
    return live


def recorded_placement(policy: Manifest | None) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return PolicyPlacement(**json.loads(dig(policy, "metadata", "annotations", PLACEMENT)))._asdict()
    return {}


def _edit(access: ClusterAccess, live: Manifest | None, wanted: Manifest) -> Edit:
    """The diff speaks of settings where it can, and of CEL only when someone has edited the policy."""
    edit = plan_replacement(access, live, wanted)
    changes = list(changes_between(_PLACEMENT_SHAPE, recorded_placement(live), recorded_placement(wanted)))
    return edit._replace(row=_row(wanted, edit.row.action, changes)) if changes else edit


def _removal(live: Manifest) -> Edit:
    body = {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": {"name": live["metadata"]["name"]}}
    changes = list(changes_between(_PLACEMENT_SHAPE, recorded_placement(live) or {"spec": live["spec"]}, {}))
    return Edit(_row(live, "deleted", changes), live, Write("delete", body))


def _row(manifest: Manifest, action: str, changes: list[Change]) -> Row:
    row = Row.of(manifest, action, changes)
    return row._replace(fields=list(dict.fromkeys(str(each.path[0]) for each in changes if not each.is_bookkeeping)))


def _warn_of_missing_namespaces(access: ClusterAccess, placement: PolicyPlacement) -> None:
    for namespace in placement.namespaces:
        with suppress(ApiError):  # The role can do without reading namespaces.
            if not access.reader.get("Namespace", None, namespace):
                access.warn(f"admission_namespaces: there is no namespace {namespace} yet; check its spelling")


def _plain_pod(placement: PolicyPlacement) -> Manifest:
    """A pod that asks for nothing of its own."""
    spec = {"nodeSelector": placement.node_selector, "tolerations": placement.tolerations}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "any-new-pod", "namespace": placement.namespaces[0]},
        "spec": {**spec, "containers": [{"name": "any"}]},
    }
