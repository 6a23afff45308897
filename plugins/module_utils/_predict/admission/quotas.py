"""A namespace's ResourceQuotas.

A dry run tests only one more pod on top of today's use. A move stops and creates many pods, so it needs its own sums.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity, parse_quantity
from ..._schema.selectors import requirement_matches
from ..amounts import SIDES, ExactAmounts, all_containers, containers_total, exact_amounts, is_extended, resources_of
from ..cluster import Cluster
from ..model import UnboundClaim, pod_affinity_terms

# The key is the name of a quota and the name of one of its resources, such as ("team", "requests.cpu").
QuotaAmounts = dict[tuple[str, str], Fraction]
_EXCEEDED = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")
# The redactor blanks a figure that is also an env value of the pod, so only figures that begin with a digit are read.
_FIGURE = re.compile(r"([^,=]+)=([0-9][^,]*)")
# Of all the resources, a quota can bound the limits of only these.
_COMPUTE_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_REPLICA_SETS = "count/replicasets.apps"


class ExceededQuota(NamedTuple):
    """The API server's own figures for a quota that has no room for one more pod."""

    name: str
    requested: dict[str, str]
    used: dict[str, str]
    hard: dict[str, str]


def parse_exceeded_quota(refusal: str) -> ExceededQuota | None:
    """Return the figures in the API server's refusal of a pod, or None if the refusal is not about a full quota."""
    match = _EXCEEDED.fullmatch(refusal)
    if not match:
        return None
    name, *figure_lists = match.groups()
    requested, used, hard = (dict(_FIGURE.findall(figures)) for figures in figure_lists)
    return ExceededQuota(name, requested, used, {resource: hard[resource] for resource in hard if resource in used})


class Quotas:
    """What is left of a namespace's quotas, as pods are tried. Until `read` is called there are no quotas."""

    def __init__(self, cluster: Cluster, namespace: str) -> None:
        self._cluster = cluster
        self._namespace = namespace
        self._specs: dict[str, dict[str, Any]] = {}
        self._is_read = False
        # The quotas were needed, and could not be listed.
        self.are_unread = False
        self._hard: QuotaAmounts = {}
        self._left: QuotaAmounts = {}

    @property
    def has_limits(self) -> bool:
        """Whether any quota that has been read limits anything."""
        return bool(self._hard)

    def read(self, exceeded: ExceededQuota | None) -> None:
        """Read the quotas, unless that is done. The one that the API server named counts even if none can be listed."""
        if not self._is_read:
            self._is_read = True
            quotas = self._cluster.objects("ResourceQuota", self._namespace)
            self.are_unread = quotas is None
            for name, quota in (quotas or {}).items():
                self._add_quota(name, quota.get("spec") or {}, dig(quota, "status", "used") or {})
        if exceeded and exceeded.name not in self._specs:
            self._add_quota(exceeded.name, {"hard": exceeded.hard}, exceeded.used)

    def charge_of(self, spec: dict[str, Any], exceeded: ExceededQuota | None = None) -> QuotaAmounts:
        """Return what one pod takes of the quotas. Where the API server has given its own figures, those count."""
        if not self._hard:
            return {}
        usage = _usage_of(spec)
        charge = {
            (name, resource): usage[resource]
            for name, resource in self._hard
            if usage.get(resource) and self._covers(name, spec)
        }
        if exceeded:
            for resource, quantity in exceeded.requested.items():
                if (exceeded.name, resource) in self._hard:
                    charge[exceeded.name, resource] = parse_quantity(quantity)
        return charge

    def charge_of_claims(self, claims: Sequence[UnboundClaim]) -> QuotaAmounts:
        """Return what the claims take that are made for one pod. A quota with scopes counts no such claim."""
        usage = _usage_of_claims(claims)
        return {
            (name, resource): usage[resource]
            for name, resource in self._hard
            if usage.get(resource) and not self._specs[name].keys() & {"scopes", "scopeSelector"}
        }

    def take(self, charge: QuotaAmounts, count: int = 1) -> None:
        """Charge the quotas for a number of pods. A negative number gives their share back."""
        for key, amount in charge.items():
            self._left[key] -= amount * count

    def give_back_pod(self, pod_name: str) -> None:
        """Give back what a stored pod of the namespace takes of the quotas."""
        if self._hard and (pod := dig(self._cluster.objects("Pod", self._namespace), pod_name)):
            self.take(self.charge_of(pod["spec"]), -1)

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Forget, at the end of a block, what was taken or given back inside it."""
        left = dict(self._left)
        yield
        self._left = left

    def room_for(self, charge: QuotaAmounts, wanted: int) -> int:
        """Return how many of the wanted pods the quotas allow."""
        counts = [self._left[key] // amount for key, amount in charge.items()]
        return max(0, min([wanted, *counts]))

    def describe_shortage(self, charge: QuotaAmounts) -> str:
        """Say which quota has no room for one more pod. There must be such a quota."""
        key = min(key for key, amount in charge.items() if amount > self._left[key])
        name, resource = key
        needed, left, hard = (_shown(resource, amounts[key]) for amounts in (charge, self._left, self._hard))
        return f"quota {name} has {left} of its {hard} {resource} left, and a pod needs {needed}"

    def describe_missing_resources(self, spec: dict[str, Any]) -> str:
        """Return the refusal for a container that does not state CPU or memory which a quota limits, or empty text."""
        if spec.get("resources"):  # Resources for the pod as a whole stand in for those of its containers.
            return ""
        for name, quota_resource in self._hard:
            side, _dot, resource = quota_resource.rpartition(".")
            if resource not in ("cpu", "memory") or not self._covers(name, spec):
                continue
            container_names = [
                str(container.get("name"))
                for container in all_containers(spec)
                if resource not in resources_of(container, side or "requests")
            ]
            if container_names:
                return f"failed quota: {name}: must specify {quota_resource} for: {','.join(container_names)}"
        return ""

    def full_replica_set_quota(self) -> str:
        """Return the name of a quota that would keep a Deployment from making its next ReplicaSet, or empty text."""
        for (name, resource), left in self._left.items():
            if resource == _REPLICA_SETS and left < 1:
                return name
        return ""

    def _add_quota(self, name: str, spec: dict[str, Any], used: dict[str, str]) -> None:
        self._specs[name] = spec
        for resource, hard in (spec.get("hard") or {}).items():
            self._hard[name, resource] = parse_quantity(hard)
            # A new quota has no status yet.
            spent = parse_quantity(used[resource]) if resource in used else self._used_by_stored_pods(name, resource)
            self._left[name, resource] = self._hard[name, resource] - spent

    def _used_by_stored_pods(self, name: str, resource: str) -> Fraction:
        specs = (pod["spec"] for pod in (self._cluster.objects("Pod", self._namespace) or {}).values())
        return Fraction(sum(_usage_of(spec).get(resource, 0) for spec in specs if self._covers(name, spec)))

    def _covers(self, name: str, spec: dict[str, Any]) -> bool:
        """Return whether a pod is in all the scopes of a quota."""
        quota = self._specs[name]
        scopes = [{"scopeName": scope, "operator": "Exists"} for scope in quota.get("scopes") or ()]
        scopes += dig(quota, "scopeSelector", "matchExpressions") or ()
        return all(requirement_matches({**scope, "key": scope["scopeName"]}, _scopes_of(spec)) for scope in scopes)


def _usage_of(spec: dict[str, Any]) -> ExactAmounts:
    """Return what a pod uses, under every name that the quota evaluator charges. A quota may list other names."""
    requests, limits = _pod_total(spec, "requests"), _pod_total(spec, "limits")
    usage = {"pods": Fraction(1), "count/pods": Fraction(1)}
    for resource, amount in requests.items():
        if resource in _COMPUTE_RESOURCES or resource.startswith("hugepages-"):
            usage[resource] = usage[f"requests.{resource}"] = amount
        elif is_extended(resource) and "kubernetes.io/" not in resource:
            usage[f"requests.{resource}"] = amount
    usage.update((f"limits.{resource}", limits[resource]) for resource in _COMPUTE_RESOURCES if resource in limits)
    return usage


def _usage_of_claims(claims: Sequence[UnboundClaim]) -> ExactAmounts:
    usage: ExactAmounts = defaultdict(Fraction)
    for claim in claims:
        usage["count/persistentvolumeclaims"] += 1
        for prefix in ("", f"{claim.class_name}.storageclass.storage.k8s.io/"):
            usage[f"{prefix}persistentvolumeclaims"] += 1
            usage[f"{prefix}requests.storage"] += claim.size
    return usage


def _pod_total(spec: dict[str, Any], side: str) -> ExactAmounts:
    amounts = {**containers_total(spec, side), **exact_amounts(resources_of(spec, side))}
    for resource, quantity in (spec.get("overhead") or {}).items():
        # Overhead adds to a limit only where there is a limit.
        if side == "requests" or resource in amounts:
            amounts[resource] = amounts.get(resource, 0) + parse_quantity(quantity)
    return amounts


def _scopes_of(spec: dict[str, Any]) -> dict[str, str]:
    """Return the quota scopes that a pod is in, as labels that a scope selector can be matched against."""
    scopes = {
        "BestEffort" if _is_best_effort(spec) else "NotBestEffort": "",
        "NotTerminating" if spec.get("activeDeadlineSeconds") is None else "Terminating": "",
    }
    if spec.get("priorityClassName"):
        scopes["PriorityClass"] = spec["priorityClassName"]
    if any(term.get("namespaces") or "namespaceSelector" in term for term in pod_affinity_terms(spec)):
        scopes["CrossNamespacePodAffinity"] = ""
    return scopes


def _is_best_effort(spec: dict[str, Any]) -> bool:
    for container_or_pod in (spec, *all_containers(spec)):
        for side in SIDES:
            quantities = resources_of(container_or_pod, side)
            if any(parse_quantity(quantities[resource]) for resource in ("cpu", "memory") if resource in quantities):
                return False
    return True


def _shown(resource: str, amount: Fraction) -> str:
    """Return an amount for a message. A quota that is overdrawn shows as having nothing left."""
    is_in_bytes = any(word in resource for word in ("memory", "storage", "hugepages"))
    return format_quantity(max(amount, Fraction()), binary=is_in_bytes)
