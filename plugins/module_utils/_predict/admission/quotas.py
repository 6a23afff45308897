"""A namespace's ResourceQuotas. A dry run tests one more pod on top of today's use, so a move needs its own sums."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity, parse_quantity
from ..._schema.selectors import requirement_matches
from ..amounts import Exact, containers_total, resources_of
from ..cluster import Cluster
from ..model import pod_affinity_terms

# Amounts by the name of the quota and of the resource.
Charge = dict[tuple[str, str], Fraction]
_EXCEEDED = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")
_REPLICA_SETS = "count/replicasets.apps"


class ExceededQuota(NamedTuple):
    """The server's own figures for a quota that has no room for one more pod."""

    name: str
    requested: dict[str, str]
    used: dict[str, str]
    hard: dict[str, str]


def read_exceeded(refusal: str) -> ExceededQuota | None:
    match = _EXCEEDED.fullmatch(refusal)
    if not match:
        return None
    # A figure that is also an env value of the pod has been blanked.
    requested, used, hard = (dict(re.findall(r"([^,=]+)=([0-9][^,]*)", text)) for text in match.groups()[1:])
    return ExceededQuota(match[1], requested, used, {name: hard[name] for name in hard.keys() & used.keys()})


class Quotas:
    """What is left of each quota, as pods are tried. Until `read` is called there are none."""

    def __init__(self, cluster: Cluster, namespace: str) -> None:
        self._cluster = cluster
        self._namespace = namespace
        self._specs: dict[str, dict[str, Any]] = {}
        self._is_read = False
        self.hard: Charge = {}
        self.left: Charge = {}

    def read(self, exceeded: ExceededQuota | None) -> None:
        """Without the right to list quotas, the one that the server has named still counts."""
        if not self._is_read:
            self._is_read = True
            for name, quota in (self._cluster.objects("ResourceQuota", self._namespace) or {}).items():
                self._add(name, quota.get("spec") or {}, dig(quota, "status", "used") or {})
        if exceeded and exceeded.name not in self._specs:
            self._add(exceeded.name, {"hard": exceeded.hard}, exceeded.used)

    def charge_of(self, spec: dict[str, Any], exceeded: ExceededQuota | None = None) -> Charge:
        usage = _usage(spec) if self.hard else {}
        charge = {key: usage[key[1]] for key in self.hard if usage.get(key[1]) and self._covers(key[0], spec)}
        if exceeded:
            asked = {(exceeded.name, resource): amount for resource, amount in exceeded.requested.items()}
            charge.update({key: parse_quantity(amount) for key, amount in asked.items() if key in self.hard})
        return charge

    def charge_of_stored(self, pod_name: str) -> Charge:
        pod = dig(self._cluster.objects("Pod", self._namespace), pod_name) if self.hard else None
        return self.charge_of(pod["spec"]) if pod else {}

    def take(self, charge: Charge, count: int = 1) -> None:
        """A negative count gives back."""
        for key, amount in charge.items():
            self.left[key] -= amount * count

    @contextmanager
    def restored(self) -> Iterator[None]:
        """What is taken or given back inside the block is forgotten after it."""
        left = dict(self.left)
        yield
        self.left = left

    def room_for(self, charge: Charge, wanted: int) -> int:
        return max(0, min([wanted, *(self.left[key] // amount for key, amount in charge.items())]))

    def describe_shortage(self, charge: Charge) -> str:
        """Says which quota has no room for one more pod."""
        key = min(key for key, amount in charge.items() if amount > self.left[key])
        asked, left, hard = (_spelled(key[1], max(each[key], Fraction())) for each in (charge, self.left, self.hard))
        return f"quota {key[0]} has {left} of its {hard} {key[1]} left, and a pod needs {asked}"

    def describe_missing_resources(self, spec: dict[str, Any]) -> str:
        """A quota on CPU or memory refuses containers that do not say how much they need."""
        containers = [] if spec.get("resources") else [*spec["containers"], *(spec.get("initContainers") or ())]
        for name, resource in self.hard:
            side, _dot, amount = resource.rpartition(".")
            if amount in ("cpu", "memory") and self._covers(name, spec):
                lacking = [each for each in containers if amount not in resources_of(each, side or "requests")]
                if lacking:
                    names = ",".join(str(each.get("name")) for each in lacking)
                    return f"failed quota: {name}: must specify {resource} for: {names}"
        return ""

    def without_room_for_a_replica_set(self) -> str:
        """The name of a quota that would keep a Deployment from making its next ReplicaSet."""
        return next(
            (name for (name, resource), left in self.left.items() if resource == _REPLICA_SETS and left < 1), ""
        )

    def _add(self, name: str, spec: dict[str, Any], used: dict[str, str]) -> None:
        self._specs[name] = spec
        for resource, hard in (spec.get("hard") or {}).items():
            self.hard[name, resource] = parse_quantity(hard)
            spent = parse_quantity(used[resource]) if resource in used else sum(self._stored_usage(name, resource))
            self.left[name, resource] = self.hard[name, resource] - spent

    def _stored_usage(self, name: str, resource: str) -> Iterator[Fraction]:
        """For a quota that is new, and has no status yet."""
        for pod in (self._cluster.objects("Pod", self._namespace) or {}).values():
            if self._covers(name, pod["spec"]):
                yield _usage(pod["spec"]).get(resource, Fraction())

    def _covers(self, name: str, spec: dict[str, Any]) -> bool:
        quota = self._specs[name]
        scopes = [{"scopeName": scope, "operator": "Exists"} for scope in quota.get("scopes") or ()]
        scopes += dig(quota, "scopeSelector", "matchExpressions") or ()
        return all(requirement_matches({**each, "key": each["scopeName"]}, _scopes(spec)) for each in scopes)


def _usage(spec: dict[str, Any]) -> Exact:
    usage = {"pods": Fraction(1), "count/pods": Fraction(1)}
    for side in ("limits", "requests"):
        amounts = containers_total(spec, side)
        amounts.update((name, parse_quantity(quantity)) for name, quantity in resources_of(spec, side).items())
        for name, quantity in (spec.get("overhead") or {}).items():
            if side == "requests" or name in amounts:
                amounts[name] = amounts.get(name, 0) + parse_quantity(quantity)
        usage.update((f"{side}.{name}", amount) for name, amount in amounts.items())
    # A bare name stands for the request.
    return {**amounts, **usage}


def _scopes(spec: dict[str, Any]) -> dict[str, str]:
    """The scopes that a pod is in, as labels."""
    holders = [spec, *spec["containers"], *(spec.get("initContainers") or ())]
    sizes = [pair for each in holders for side in ("requests", "limits") for pair in resources_of(each, side).items()]
    is_sized = any(name in ("cpu", "memory") and parse_quantity(amount) for name, amount in sizes)
    scopes = {
        "NotBestEffort" if is_sized else "BestEffort": "",
        "NotTerminating" if spec.get("activeDeadlineSeconds") is None else "Terminating": "",
    }
    if spec.get("priorityClassName"):
        scopes["PriorityClass"] = spec["priorityClassName"]
    if any(term.get("namespaces") or "namespaceSelector" in term for term in pod_affinity_terms(spec)):
        scopes["CrossNamespacePodAffinity"] = ""
    return scopes


def _spelled(resource: str, amount: Fraction | int) -> str:
    return format_quantity(amount, binary=any(word in resource for word in ("memory", "storage", "hugepages")))
