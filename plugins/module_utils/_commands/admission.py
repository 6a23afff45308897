"""The admission role, from its variables to its result."""

from __future__ import annotations

import json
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
from .._findings.check import Check
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import check_for, placements_of, read_check
from .._plan.edit import Edit, replacing_edit
from .._plan.pace import Pace, read_count
from .._plan.plan import Plan
from .._plan.planner import edit_goals, plan_run
from .._plan.write import planned_deletion
from .._predict.candidate import Candidate
from .._report.rows import Action, Row
from .._run.host import Host
from .._run.runner import run_plan
from .._schema.changes import Change, changes_between
from .._schema.shapes import Shape
from .._sources.context import Context

_VERSIONS = ("v1", "v1beta1", "v1alpha1")
_NOT_SERVED = (
    f"the cluster serves no {POLICY}. It is on by default from Kubernetes 1.36. On 1.34 and 1.35, start kube-apiserver "
    f"with --feature-gates=MutatingAdmissionPolicy=true and --runtime-config={GROUP}/v1beta1=true. "
    "Otherwise use the workloads, helm or awx role, which need nothing enabled"
)
_PLACEMENT_SHAPE = Shape("struct", fields={"tolerations": TOLERATIONS})


class Request(NamedTuple):
    """The checked variables. Without a placement, the policy is removed."""

    name: str
    placement: PolicyPlacement | None
    check: Check
    pace: Pace


class PolicyGoal(NamedTuple):
    """The policy or its binding is as defined. Without a definition, it is gone."""

    ref: ObjectRef
    api_version: str
    definition: Manifest | None

    def edit(self, access: ClusterAccess, context: Context, live: Manifest | None) -> Edit | None:
        """Return the object's edit. Its diff speaks of settings, and of CEL only when someone has edited the policy."""
        _refuse_if_not_ours(live)
        if self.definition:
            edit = replacing_edit(access, live, self.definition)
            before, after = recorded_placement(live), recorded_placement(self.definition)
            changes = list(changes_between(_PLACEMENT_SHAPE, before, after))
            return edit._replace(row=_row(self.definition, edit.row.action, changes)) if changes else edit
        if live:
            changes = list(changes_between(_PLACEMENT_SHAPE, recorded_placement(live) or {"spec": live["spec"]}, {}))
            return Edit(_row(live, Action.DELETED, changes), live, planned_deletion(live))
        return None


def apply_admission(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    """Install or remove the policy, wait until new pods show that, and return the role's result."""
    # For a removal the settings are not read, so that a mistake in them cannot block it.
    placement = read_placement(options, host.warn) if options["state"] == "present" else None
    check = read_check(options, "admission_", host.warn, is_undo=placement is None)
    retries, timeout = (read_count(options, name, "admission_") for name in ("retries", "wait_timeout"))
    request = Request(read_name(options["name"] or ""), placement, check, Pace(retries))
    awaited = placement or host.query(installed_placement, request.name)
    report = run_plan(host, host.query(plan_admission, request))
    in_force = False
    pods: list[dict[str, Any]] = []
    try:
        if awaited and not report.has_failed:
            in_force, pods = host.query(policy_status, request, awaited, timeout)
    except PodspecError as error:
        report = report._replace(error=str(error))
    result = report.result()
    if pods:
        result["table"] += ["These pods do not conform:"]
        result["table"] += [f"  {pod['namespace']}/{pod['name']}: {pod['reason']}" for pod in pods]
    return {**result, "in_force": in_force, "nonconforming": pods}


def installed_placement(access: ClusterAccess, name: str) -> PolicyPlacement | None:
    """Return the settings of the policy that is installed under this name. This is a query."""
    api_version = _served_version(access.reader)
    policy = access.reader.get(POLICY, None, name, api_version) if api_version else None
    _refuse_if_not_ours(policy)
    recorded = recorded_placement(policy)
    return PolicyPlacement(**recorded) if recorded else None


def policy_status(
    access: ClusterAccess, request: Request, awaited: PolicyPlacement, timeout: int
) -> tuple[bool, list[dict[str, Any]]]:
    """Return whether a dry-run pod shows the policy at work, and the pods that came before it. This is a query."""
    is_present = request.placement is not None
    is_confirmed = not access.check_mode and wait_for_policy(
        access.reader.api, request.name, awaited, is_present, timeout, access.warn
    )
    return (is_confirmed, nonconforming_pods(access.reader, awaited, access.warn)) if is_present else (False, [])


def plan_admission(access: ClusterAccess, request: Request) -> Plan:
    """Plan the policy and its binding. This is a query."""
    goals, context = _goals(access, request), Context(access.reader)
    edits = edit_goals(access, context, goals)
    placement = request.placement
    if placement and placement.node_selector and any(edit.write for edit in edits):
        # A dry run would show the policy that is there now, and not the new one.
        candidate = Candidate(_plain_pod(placement), subject=edits[0].row.ref)
        for judged in placements_of(access, [candidate], check_for(access, edits, request.check), dry_runs=False):
            edits[0] = edits[0]._replace(row=edits[0].row.placed({"": judged}))
    return plan_run(access, context, goals, edits, request.check, request.pace)


def recorded_placement(policy: Manifest | None) -> dict[str, Any]:
    """Return the settings that a policy of ours was made from, or an empty mapping."""
    with suppress(ValueError, TypeError, RecursionError):
        return PolicyPlacement(**json.loads(dig(policy, "metadata", "annotations", PLACEMENT)))._asdict()
    return {}


def _goals(access: ClusterAccess, request: Request) -> list[PolicyGoal]:
    api_version = _served_version(access.reader)
    if not api_version:
        if request.placement:
            raise PodspecError(_NOT_SERVED)
        return []
    if not request.placement:
        return [PolicyGoal(ObjectRef(GROUP, kind, None, request.name), api_version, None) for kind in (BINDING, POLICY)]
    matching_labels(request.placement.label_selector)  # It refuses a selector that no pod can match.
    _warn_of_missing_namespaces(access, request.placement)
    manifests = compile_policy(request.name, request.placement, api_version)
    return [PolicyGoal(ObjectRef.of(manifest), api_version, manifest) for manifest in manifests]


def _served_version(reader: ClusterReader) -> str | None:
    api_versions = (f"{GROUP}/{version}" for version in _VERSIONS)
    return next((api_version for api_version in api_versions if reader.find_kind(POLICY, api_version)), None)


def _refuse_if_not_ours(live: Manifest | None) -> None:
    if live and not MANAGED_BY.items() <= (live["metadata"].get("labels") or {}).items():
        raise PodspecError(f"{display_name(live)} exists, and this role did not make it; choose another admission_name")


def _row(manifest: Manifest, action: Action, changes: list[Change]) -> Row:
    fields = dict.fromkeys(str(change.path[0]) for change in changes if not change.is_bookkeeping)
    return Row.of(manifest, action, changes)._replace(fields=list(fields))


def _warn_of_missing_namespaces(access: ClusterAccess, placement: PolicyPlacement) -> None:
    for namespace in placement.namespaces:
        with suppress(ApiError):  # The role can do without reading namespaces.
            if not access.reader.get("Namespace", None, namespace):
                access.warn(f"admission_namespaces: there is no namespace {namespace} yet; check its spelling")


def _plain_pod(placement: PolicyPlacement) -> Manifest:
    """Return a pod that asks for nothing but what the policy gives it."""
    spec = {"nodeSelector": placement.node_selector, "tolerations": placement.tolerations}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "any-new-pod", "namespace": placement.namespaces[0]},
        "spec": {**spec, "containers": [{"name": "any"}]},
    }
