"""Finds the admission policies that the admission role has installed, and tells whether each is still in force."""

from __future__ import annotations

from ..._admission_policy.placement import PolicyPlacement
from ..._admission_policy.policy import BINDING, GROUP, MANAGED_BY, POLICY, compile_policy
from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._errors import Warn
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._report.settings_report import InstalledPolicy
from ..._selection.namespaces import SearchedNamespaces
from ..admission import recorded_placement

# An edit to any of these fields of a policy's spec changes what the policy does to pods.
_DECIDING_FIELDS = (("mutations",), ("matchConditions",), ("matchConstraints", "namespaceSelector"))


def _keep_ours(manifest: Manifest) -> Manifest | None:
    labels = dig(manifest, "metadata", "labels") or {}
    return manifest if MANAGED_BY.items() <= labels.items() else None


_OURS = View(_keep_ours)


def installed_policies(reader: ClusterReader, scope: SearchedNamespaces, warn: Warn) -> list[InstalledPolicy]:
    """Return our policies that act on a searched namespace, and those whose namespaces cannot be told."""
    policy_kind = reader.find_kind(f"{POLICY}.{GROUP}")
    if policy_kind is None:
        return []
    policies = reader.list_objects(policy_kind, None, _OURS)
    bindings = reader.list_objects(BINDING, None, _OURS, policy_kind.api_version)
    if policies is None or bindings is None:
        warn("Admission policies are not shown: this account may not list them.")
        return []
    bound_names = {dig(binding, "spec", "policyName") for binding in bindings}
    installed = [_described(policy, is_bound=policy["metadata"]["name"] in bound_names) for policy in policies]
    return [policy for policy in installed if not policy.namespaces or any(map(scope.covers, policy.namespaces))]


def _described(policy: Manifest, is_bound: bool) -> InstalledPolicy:
    name, recorded = policy["metadata"]["name"], recorded_placement(policy)
    placement = PolicyPlacement(**recorded) if recorded else PolicyPlacement([], {}, {}, [])
    as_installed, _binding = compile_policy(name, placement, policy["apiVersion"])
    is_intact = all(dig(policy, "spec", *path) == dig(as_installed, "spec", *path) for path in _DECIDING_FIELDS)
    return InstalledPolicy(name, *placement, in_force=is_intact and is_bound)
