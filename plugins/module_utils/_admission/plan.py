"""Compiles and checks everything for the admission role, and gives the writes. It writes nothing."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from .._apply.edits import Edit, Manifest, Run, plan_replacement
from .._apply.report import plan_result
from .._errors import PodspecError
from .._k8s.api import Api, ApiError, NotServedError
from .._objects.kinds import dig, display_name
from .._placement.preflight import preflight
from .._schema.changes import changes_between
from .._schema.shapes import Shape
from .placement import TOLERATIONS, Placement, read_name, read_placement
from .policy import BINDING, GROUP, MANAGED_BY, PLACEMENT, POLICY, compile_policy
from .probe import matching_labels

_VERSIONS = ("v1", "v1beta1", "v1alpha1")
_NOT_SERVED = (
    f"the cluster serves no {POLICY}. It is on by default from Kubernetes 1.36. On 1.34 and 1.35, start kube-apiserver "
    f"with --feature-gates=MutatingAdmissionPolicy=true and --runtime-config={GROUP}/v1beta1=true. "
    "Otherwise use the workloads, helm or awx role, which need nothing enabled"
)
_PLACEMENT_SHAPE = Shape("struct", fields={"tolerations": TOLERATIONS})


def plan_admission(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    """`request` holds the role's variables, without their prefix. `expected` is what to wait for after the writes."""
    name = read_name(request.get("name") or "")
    # For a removal the settings are not read, so that a mistake in them cannot block it.
    placement = read_placement(request, run.warn) if request["state"] == "present" else None
    version = _served_version(run.api)
    if placement and not version:
        raise PodspecError(_NOT_SERVED)
    live = [_own_object(run.api, version, kind, name) for kind in (POLICY, BINDING)] if version else [None]
    if not (placement and version):
        removals = _wanted(run, [_removal(each) for each in reversed(live) if each])
        former = _recorded(live[0])
        expected = {"name": name, "placement": former, "in_force": False} if former else {}
        return {**plan_result(removals), "state": "absent", "expected": expected}

    matching_labels(placement.label_selector)  # Refuses a selector that no pod can match.
    _warn_of_missing_namespaces(run, placement)
    edits = [_edit(run, *pair) for pair in zip(live, compile_policy(name, placement, version))]
    result = plan_result(_wanted(run, edits))
    if placement.node_selector and result["writes"]:
        for verdict in preflight(
            run.api, [_plain_pod(placement)], request["preflight"], run.warn, "admission_preflight"
        ):
            if verdict.refusal:
                raise PodspecError(verdict.refusal)
            for row in result["rows"]:
                row.update(verdict=verdict.verdict, nodes=verdict.nodes)
    return {**result, "expected": {"name": name, "placement": placement._asdict(), "in_force": True}}


def _served_version(api: Api) -> str | None:
    for version in _VERSIONS:
        with suppress(NotServedError):
            api.resource(f"{GROUP}/{version}", POLICY)
            return f"{GROUP}/{version}"
    return None


def _own_object(api: Api, version: str, kind: str, name: str) -> Manifest | None:
    live = api.get(version, kind, None, name)
    if live and not MANAGED_BY.items() <= (live["metadata"].get("labels") or {}).items():
        raise PodspecError(f"{display_name(live)} exists, and this role did not make it; choose another admission_name")
    return live


def _wanted(run: Run, edits: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if run.covers(display_name(edit.result))]


def _recorded(policy: Manifest | None) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return Placement(**json.loads(dig(policy, "metadata", "annotations", PLACEMENT)))._asdict()
    return {}


def _edit(run: Run, live: Manifest | None, wanted: Manifest) -> Edit:
    """The diff speaks of settings where it can, and of CEL only when someone has edited the policy."""
    edit = plan_replacement(run, live, wanted)
    changes = list(changes_between(_PLACEMENT_SHAPE, _recorded(live), _recorded(wanted)))
    return edit._replace(changes=changes) if changes else edit


def _removal(live: Manifest) -> Edit:
    write = {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": {"name": live["metadata"]["name"]}}
    before = _recorded(live) or {"spec": live["spec"]}
    return Edit(live, write, list(changes_between(_PLACEMENT_SHAPE, before, {})), [], "deleted")


def _warn_of_missing_namespaces(run: Run, placement: Placement) -> None:
    for namespace in placement.namespaces:
        with suppress(ApiError):  # The role can do without reading namespaces.
            if not run.api.get("v1", "Namespace", None, namespace):
                run.warn(f"admission_namespaces: there is no namespace {namespace} yet; check its spelling")


def _plain_pod(placement: Placement) -> Manifest:
    """A pod that asks for nothing of its own."""
    spec = {"nodeSelector": placement.node_selector, "tolerations": placement.tolerations}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "any-new-pod", "namespace": placement.namespaces[0]},
        "spec": {**spec, "containers": [{"name": "any"}]},
    }
