"""Asks the API server what it would make of a pod, by creating it as a dry run."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..._cluster.api import Api
from ..._cluster.concurrency import at_once
from ..._cluster.errors import ApiError, tolerating
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._wording import abridged
from ..amounts import resources_of
from ..cluster import Cluster
from ..model import RefusedError, Unknown
from .built_in import admit_by_model, assume_optional_features
from .quotas import ExceededQuota, read_exceeded

Manifest = dict[str, Any]
_ENFORCE = "pod-security.kubernetes.io/enforce"
_SIDES = ("requests", "limits")
# The fields that name another object, and how the server says that it is missing.
_REFERENCES = {
    "ServiceAccount": (("serviceAccountName", "serviceAccount"), "error looking up service account"),
    "PriorityClass": (("priorityClassName",), "no PriorityClass with name"),
    "RuntimeClass": (("runtimeClassName",), "pod rejected: RuntimeClass"),
}
# The refusals that a planned object of each kind may lift.
_LIFTED_BY = {
    "LimitRange": r"usage per|ratio per|less than or equal to \S+ limit|must specify",
    "ResourceQuota": "must specify",
    "Namespace": "violates PodSecurity",
}
_REFUSAL = re.compile(r"is forbidden|is invalid|denied|failed calling webhook")
_POD_NAMED = re.compile(r'^(pods|Pod) "[^"]*" is (forbidden|invalid): ')


class Admitted(NamedTuple):
    """A pod as it would be stored."""

    labels: dict[str, str]
    spec: dict[str, Any]
    unknowns: list[Unknown]
    # Whether the server has room for one more such pod in every quota, or else which one it named.
    is_within_quotas: bool = False
    exceeded: ExceededQuota | None = None
    # What the server said beside accepting it.
    warnings: Sequence[str] = ()


class _Reply(NamedTuple):
    pod: Manifest | None = None
    refusal: str = ""
    # Why the reply tells nothing about the pod.
    obstacle: str = ""
    warnings: Sequence[str] = ()


class Admission:
    def __init__(self, cluster: Cluster, dry_runs: bool) -> None:
        self._cluster = cluster
        self._dry_runs = dry_runs
        self._replies: dict[str, _Reply] = {}
        self._barred: dict[str, _Reply] = {}
        self._obstacles: dict[str, None] = {}

    def ask_about(self, pods: Iterable[Manifest]) -> None:
        """Fetches the answers side by side, so that `admit` need not wait for each."""
        if self._dry_runs and self._cluster.reader.is_live:
            distinct = list({_identity(pod): pod for pod in pods}.values())
            # The first goes alone: it shows whether this account may create pods at all.
            for reply in (*map(self._ask, distinct[:1]), *at_once(self._ask, distinct[1:])):
                if isinstance(reply, PodspecError):
                    raise reply

    def admit(self, pod: Manifest, spec: dict[str, Any], is_outline: bool) -> Admitted:
        """`spec` is the pod's checked spec, for the model. Raises RefusedError if the pod would not be created.

        An outline lacks what its operator will add, so a refusal of it says nothing about the real pod.
        """
        namespace, labels = pod["metadata"]["namespace"], pod["metadata"]["labels"]
        pod, reply, withheld = self._ask_without_planned(pod)
        exceeded = read_exceeded(reply.refusal)
        if reply.pod:
            stored = self._stored(reply.pod, {key: spec[key] for key in withheld if key in spec})
            return stored._replace(is_within_quotas=not withheld, warnings=() if is_outline else reply.warnings)
        if reply.refusal and not (exceeded or is_outline or self._may_be_lifted(reply.refusal, namespace)):
            # The model knows the fix for the refusals that it can foresee.
            try:
                admit_by_model(spec, namespace, self._cluster)
            except RefusedError as foreseen:
                raise RefusedError(reply.refusal, foreseen.fix) from None
            raise RefusedError(reply.refusal, "")
        unknowns = admit_by_model(spec, namespace, self._cluster)
        if exceeded and (small := self._ask(_resized(pod, spec, to_nothing=True)).pod):
            # A full quota keeps the server from showing the pod, but it lets a pod through that asks for nothing.
            stored = self._stored(_resized(small, spec), {key: spec[key] for key in withheld if key in spec})
            return stored._replace(exceeded=exceeded)
        if self._dry_runs and (reply.obstacle or not is_outline):
            refused = "a quota is full" if exceeded else "this run changes the rules of their namespace"
            self._obstacles[reply.obstacle or refused] = None
        return Admitted(labels, spec, unknowns + assume_optional_features(spec, self._cluster), exceeded=exceeded)

    def unseen_warning(self) -> str:
        if not self._obstacles:
            return ""
        return (
            "What Pod Security, admission policies, webhooks and namespace-wide selectors would do to some new pods "
            f"was not seen: {abridged(self._obstacles, 3)}."
        )

    def _ask_without_planned(self, pod: Manifest) -> tuple[Manifest, _Reply, list[str]]:
        """Leaves out the fields that name an object which this run is about to create."""
        reply = self._ask(pod)
        withheld: list[str] = []
        for kind, (fields, words) in _REFERENCES.items():
            planned = self._cluster.planned(kind, pod["metadata"]["namespace"] if kind == "ServiceAccount" else None)
            if words in reply.refusal and any(pod["spec"].get(field) in planned for field in fields):
                withheld += fields
                pod = {**pod, "spec": {key: value for key, value in pod["spec"].items() if key not in fields}}
                reply = self._ask(pod)
        return pod, reply, withheld

    def _stored(self, pod: Manifest, withheld: dict[str, Any]) -> Admitted:
        namespace, spec = pod["metadata"]["namespace"], {"tolerations": [], **pod["spec"], **withheld}
        unknowns = []
        if "priorityClassName" in withheld:
            spec.pop("priority", None)
        if withheld or self._cluster.planned("LimitRange", namespace):
            spec = copy.deepcopy(spec)
            unknowns = admit_by_model(spec, namespace, self._cluster)
        if level := self._stricter_level(namespace):
            unknowns.append(Unknown(f"the Pod Security level {level}, which its namespace is about to enforce"))
        return Admitted(pod["metadata"].get("labels") or {}, spec, unknowns)

    def _stricter_level(self, namespace: str) -> str:
        """The server has answered by the namespace's labels as they are, not as they are planned."""
        planned = dig(self._cluster.planned("Namespace"), namespace, "metadata", "labels", _ENFORCE)
        if planned not in ("baseline", "restricted"):
            return ""
        stored = None
        with tolerating(403):
            stored = self._cluster.reader.get("Namespace", None, namespace)
        return "" if dig(stored, "metadata", "labels", _ENFORCE) in (planned, "restricted") else planned

    def _may_be_lifted(self, refusal: str, namespace: str) -> bool:
        planned = {
            **{kind: self._cluster.planned(kind, namespace) for kind in ("LimitRange", "ResourceQuota")},
            "Namespace": self._cluster.planned("Namespace").get(namespace, {}).get("metadata", {}).get("labels"),
        }
        return any(planned[kind] and re.search(pattern, refusal) for kind, pattern in _LIFTED_BY.items())

    def _ask(self, pod: Manifest) -> _Reply:
        if not (self._dry_runs and self._cluster.reader.is_live):
            return _Reply(obstacle="a snapshot cannot be asked")
        namespace, identity = pod["metadata"]["namespace"], _identity(pod)
        if identity not in self._replies:
            self._replies[identity] = self._barred.get(namespace) or self._create(
                self._cluster.reader.api, pod, namespace
            )
        return self._replies[identity]

    def _create(self, api: Api, pod: Manifest, namespace: str) -> _Reply:
        warnings: list[str] = []
        try:
            return _Reply(api.dry_run(pod, create=True, warn=warnings.append), warnings=warnings)
        except ApiError as error:
            said = " ".join(_POD_NAMED.sub("", str(error)).split())
            if "status unknown for quota" in said:
                return _Reply(obstacle="a quota is too new to have been counted")
            if _REFUSAL.search(str(error)) and "cannot create resource" not in said:
                if error.is_transient:  # Each further pod would use up its retries too.
                    self._barred[namespace] = _Reply(obstacle="a webhook does not answer")
                return _Reply(refusal=said)
            if error.status == 400:
                return _Reply(obstacle=f"the API server could not try them ({said})")
            if error.status not in (403, 404, 405):
                raise
            barred = "their namespace does not exist yet" if error.status == 404 else "this account may not create pods"
            return self._barred.setdefault(namespace, _Reply(obstacle=barred))


def _identity(pod: Manifest) -> str:
    """Equal for pods that differ only in the name of their workload."""
    metadata = pod["metadata"]
    owners = [owner["kind"] for owner in metadata["ownerReferences"]]
    return json.dumps([{**metadata, "generateName": "", "ownerReferences": owners}, pod["spec"]], default=str)


def _resized(pod: Manifest, sizes: dict[str, Any], to_nothing: bool = False) -> Manifest:
    """The pod with the resources that its containers have in the spec `sizes`, or with none of each of those."""
    spec = dict(pod["spec"])
    for group in spec.keys() & {"containers", "initContainers"}:
        resources = {
            each.get("name"): {
                side: dict.fromkeys(resources_of(each, side), "0") if to_nothing else resources_of(each, side)
                for side in _SIDES
            }
            for each in sizes.get(group, ())
        }
        spec[group] = [
            {**each, "resources": resources.get(each.get("name"), each.get("resources"))} for each in spec[group] or ()
        ]
    return {**pod, "spec": spec}
