"""Asks the API server what it would make of a pod, by creating the pod as a dry run."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..._cluster.concurrency import at_once
from ..._cluster.errors import ApiError, tolerating
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._wording import abridged
from ..amounts import SIDES, resources_of
from ..cluster import Cluster
from ..model import RefusedError, Unknown
from .built_in import admit_by_model, assume_optional_features
from .limit_ranges import effect_of
from .quotas import ExceededQuota, parse_exceeded_quota


class _Reference(NamedTuple):
    """A kind of object that a pod names, and the words by which the API server says that the object is missing."""

    kind: str
    fields: tuple[str, ...]
    words_if_missing: str
    is_namespaced: bool = False


_REFERENCES = (
    _Reference(
        "ServiceAccount",
        ("serviceAccountName", "serviceAccount"),
        "error looking up service account",
        is_namespaced=True,
    ),
    _Reference("PriorityClass", ("priorityClassName",), "no PriorityClass with name"),
    _Reference("RuntimeClass", ("runtimeClassName",), "pod rejected: RuntimeClass"),
)
MAY_NOT_CREATE_PODS = "this account may not create pods"
RULES_CHANGE = "this run changes the rules of their namespace"
_NO_NAMESPACE = "their namespace does not exist yet"
_ENFORCE_LABEL = "pod-security.kubernetes.io/enforce"
_SECURITY_LEVELS = ("privileged", "baseline", "restricted")
_LIMIT_RANGE_REFUSAL = re.compile(r"usage per|ratio per|less than or equal to \S+ limit|must specify")
_ENFORCED_POLICY = re.compile(r'violates PodSecurity "(?P<level>baseline|restricted):(?P<version>[^"]*)"')
_ANY_REFUSAL = re.compile(r"is forbidden|is invalid|denied|failed calling webhook")
_LEAD_WITH_POD_NAME = re.compile(r'^(pods|Pod) "[^"]*" is (forbidden|invalid): ')


class Admitted(NamedTuple):
    """A pod as the API server would store it."""

    labels: dict[str, str]
    spec: dict[str, Any]
    unknowns: list[Unknown]
    # This is true if the API server has confirmed that every quota has room for one more such pod.
    is_within_quotas: bool = False
    exceeded: ExceededQuota | None = None
    # The API server sent these warnings while it accepted the pod.
    warnings: Sequence[str] = ()
    # This is the pod's metadata and spec, if a dry run has shown them. It is None if the model has stood in.
    seen_pod: Manifest | None = None
    # Why admission could not be seen at work, where that leaves the pod unjudged.
    why_not_tried: str = ""


class _Reply(NamedTuple):
    """The result of one dry run: the stored pod, a refusal of the pod, or the reason why there is neither."""

    pod: Manifest | None = None
    refusal: str = ""
    why_unanswered: str = ""
    warnings: Sequence[str] = ()


class Admission:
    """Tells what admission does to pods: by a dry run where that is possible, and otherwise by the model."""

    def __init__(self, cluster: Cluster, dry_runs: bool) -> None:
        self._cluster = cluster
        self._wants_dry_runs = dry_runs
        self._replies: dict[str, _Reply] = {}
        # In these namespaces no dry run can succeed, so every further pod gets the same reply without a request.
        self._replies_by_namespace: dict[str, _Reply] = {}
        self._reasons_for_using_model: list[str] = []

    def ask_about(self, pods: Iterable[Manifest]) -> None:
        """Make the dry runs for these pods concurrently, so that `admit` need not wait for them one by one."""
        if not self._can_ask:
            return
        distinct_pods = list({_identity(pod): pod for pod in pods}.values())
        if not distinct_pods:
            return
        # The first pod goes alone, because it shows whether this account may create pods at all.
        self._ask(distinct_pods[0])
        for reply in at_once(self._ask, distinct_pods[1:]):
            if isinstance(reply, PodspecError):
                raise reply

    def admit(self, pod: Manifest, spec: dict[str, Any], is_outline: bool) -> Admitted:
        """Return the pod as it would be stored. Raise RefusedError if it would not be created.

        `spec` holds the pod's checked placement fields, which the model changes in place. An outline lacks what its
        operator will add, so the API server's refusal of an outline says nothing about the real pod.
        """
        namespace, labels = pod["metadata"]["namespace"], pod["metadata"]["labels"]
        pod, reply, withheld_fields = self._ask_without_planned_references(pod)
        if reply.pod:
            admitted = self._admitted(reply.pod, _only(spec, withheld_fields))
            warnings = () if is_outline else reply.warnings
            return admitted._replace(is_within_quotas=not withheld_fields, warnings=warnings)

        exceeded = parse_exceeded_quota(reply.refusal)
        if reply.refusal and not (exceeded or is_outline or self._may_be_lifted(reply.refusal, namespace)):
            raise RefusedError(reply.refusal, self._fix_from_model(spec, namespace))

        unknowns = admit_by_model(spec, namespace, self._cluster)
        if exceeded and (stored_pod := self._ask_despite_full_quota(pod, spec)):
            return self._admitted(stored_pod, _only(spec, withheld_fields))._replace(exceeded=exceeded)
        reason = reply.why_unanswered or ("" if is_outline else "a quota is full" if exceeded else RULES_CHANGE)
        if reason == _NO_NAMESPACE and self._stricter_planned_security_level(namespace):
            reason = RULES_CHANGE
        if reason:
            self._note_use_of_model(reason)
        unknowns += assume_optional_features(spec, self._cluster)
        why_not_tried = reason if reason in (MAY_NOT_CREATE_PODS, RULES_CHANGE) else ""
        return Admitted(labels, spec, unknowns, exceeded=exceeded, why_not_tried=why_not_tried)

    def unseen_warning(self, except_for: Sequence[str] = ()) -> str:
        """Return a warning that says why the model had to stand in for some dry runs, or empty text if it did not."""
        return describe_unseen([reason for reason in self._reasons_for_using_model if reason not in except_for])

    @property
    def _can_ask(self) -> bool:
        return self._wants_dry_runs and self._cluster.reader.is_live

    def _note_use_of_model(self, reason: str) -> None:
        if self._wants_dry_runs and reason not in self._reasons_for_using_model:
            self._reasons_for_using_model.append(reason)

    def _fix_from_model(self, spec: dict[str, Any], namespace: str) -> str:
        """Return the fix for a refusal that the model foresees too, and empty text for any other refusal."""
        try:
            admit_by_model(spec, namespace, self._cluster)
        except RefusedError as foreseen:
            return foreseen.fix
        return ""

    def _ask_without_planned_references(self, pod: Manifest) -> tuple[Manifest, _Reply, list[str]]:
        """Ask about the pod, leaving out the fields that name an object which this run is about to create.

        Return the pod that was last sent, the reply to it, and the fields that were left out.
        """
        reply = self._ask(pod)
        withheld_fields: list[str] = []
        for reference in _REFERENCES:
            if reference.words_if_missing in reply.refusal and self._names_planned_object(pod, reference):
                withheld_fields += reference.fields
                spec = {field: value for field, value in pod["spec"].items() if field not in reference.fields}
                pod = {**pod, "spec": spec}
                reply = self._ask(pod)
        return pod, reply, withheld_fields

    def _names_planned_object(self, pod: Manifest, reference: _Reference) -> bool:
        namespace = pod["metadata"]["namespace"] if reference.is_namespaced else None
        planned = self._cluster.planned(reference.kind, namespace)
        return any(pod["spec"].get(field) in planned for field in reference.fields)

    def _ask_despite_full_quota(self, pod: Manifest, modelled_spec: dict[str, Any]) -> Manifest | None:
        """Return the pod as it would be stored if its quota had room, or None.

        A full quota lets through a pod that asks for nothing. So the pod is sent with zero of every resource, and its
        real resources are put back into the answer.
        """
        stored_pod = self._ask(_with_resources_from(pod, modelled_spec, as_zero=True)).pod
        return _with_resources_from(stored_pod, modelled_spec) if stored_pod else None

    def _admitted(self, stored_pod: Manifest, withheld: dict[str, Any]) -> Admitted:
        """Complete the API server's answer with the withheld fields, and with the effect of planned objects."""
        namespace = stored_pod["metadata"]["namespace"]
        spec = {"tolerations": [], **stored_pod["spec"], **withheld}
        unknowns = []
        if "priorityClassName" in withheld:
            # The API server has filled in the priority of a pod without a class.
            spec.pop("priority", None)
        if withheld or self._cluster.planned("LimitRange", namespace):
            spec = copy.deepcopy(spec)
            unknowns = admit_by_model(spec, namespace, self._cluster)
        if level := self._stricter_planned_security_level(namespace):
            unknowns.append(Unknown(f"the Pod Security level {level}, which its namespace is about to enforce"))
        seen_pod = {"metadata": stored_pod["metadata"], "spec": spec}
        labels = stored_pod["metadata"].get("labels") or {}
        return Admitted(labels, spec, unknowns, seen_pod=seen_pod, why_not_tried=RULES_CHANGE if level else "")

    def _stricter_planned_security_level(self, namespace: str) -> str:
        """Return the Pod Security level that the run gives a namespace, if the dry run met only a weaker level."""
        planned_level = dig(self._cluster.planned("Namespace"), namespace, "metadata", "labels", _ENFORCE_LABEL)
        if planned_level not in ("baseline", "restricted"):
            return ""
        stored_level = dig(self._stored("Namespace", None, namespace), "metadata", "labels", _ENFORCE_LABEL)
        return "" if stored_level in (planned_level, "restricted") else planned_level

    def _may_be_lifted(self, refusal: str, namespace: str) -> bool:
        """Return whether an object that this run is about to write may remove the cause of a refusal."""
        if _LIMIT_RANGE_REFUSAL.search(refusal) and self._changes("LimitRange", namespace, effect_of):
            return True
        if "must specify" in refusal and self._changes("ResourceQuota", namespace, _resources_it_requires):
            return True
        planned_labels = dig(self._cluster.planned("Namespace"), namespace, "metadata", "labels")
        if not (planned_labels and (enforced := _ENFORCED_POLICY.search(refusal))):
            return False
        level = planned_labels.get(_ENFORCE_LABEL, "privileged")
        is_weaker = level in _SECURITY_LEVELS[: _SECURITY_LEVELS.index(enforced["level"])]
        version = planned_labels.get(f"{_ENFORCE_LABEL}-version", "latest")
        # Without the label, the cluster's default is enforced, which may be just what has refused the pod.
        stored_labels = dig(self._stored("Namespace", None, namespace), "metadata", "labels")
        if stored_labels and _enforcing_labels(stored_labels) == _enforcing_labels(planned_labels):
            return False
        return is_weaker or version not in ("latest", enforced["version"])

    def _changes(self, kind: str, namespace: str, effect: Callable[[Manifest], Any]) -> bool:
        """Return whether a planned object of this kind is new, or has another effect than the stored one."""
        return any(
            effect(planned) != effect(self._stored(kind, namespace, name) or {})
            for name, planned in self._cluster.planned(kind, namespace).items()
        )

    def _stored(self, kind: str, namespace: str | None, name: str) -> Manifest | None:
        with tolerating(403):
            return self._cluster.reader.get(kind, namespace, name)
        return None

    def _ask(self, pod: Manifest) -> _Reply:
        if not self._can_ask:
            return _Reply(why_unanswered="a snapshot cannot be asked")
        namespace, identity = pod["metadata"]["namespace"], _identity(pod)
        if identity not in self._replies:
            self._replies[identity] = self._replies_by_namespace.get(namespace) or self._dry_run(pod, namespace)
        return self._replies[identity]

    def _dry_run(self, pod: Manifest, namespace: str) -> _Reply:
        warnings: list[str] = []
        try:
            stored_pod = self._cluster.reader.api.dry_run(pod, create=True, warn=warnings.append)
        except ApiError as error:
            return self._reply_from_error(error, namespace)
        return _Reply(stored_pod, warnings=warnings)

    def _reply_from_error(self, error: ApiError, namespace: str) -> _Reply:
        """Tell a refusal of the pod from a failure to ask. Raise the error again if it is neither."""
        message = " ".join(_LEAD_WITH_POD_NAME.sub("", str(error)).split())
        if "status unknown for quota" in message:
            return _Reply(why_unanswered="a quota is too new to have been counted")
        lacks_right = "cannot create resource" in message
        if _ANY_REFUSAL.search(str(error)) and not lacks_right:
            if error.is_transient:  # Every further pod would use up its retries too.
                self._replies_by_namespace[namespace] = _Reply(why_unanswered="a webhook does not answer")
            return _Reply(refusal=message)
        if error.status == 400:
            return _Reply(why_unanswered=f"the API server could not try them ({message})")
        if error.status not in (403, 404, 405):
            raise error
        reason = _NO_NAMESPACE if error.status == 404 else MAY_NOT_CREATE_PODS
        return self._replies_by_namespace.setdefault(namespace, _Reply(why_unanswered=reason))


def describe_unseen(reasons: Sequence[str]) -> str:
    """Return a sentence that gives the reasons why there was no dry run, or empty text if there are none."""
    if not reasons:
        return ""
    return (
        "What Pod Security, admission policies, webhooks and namespace-wide selectors would do to some new pods "
        f"was not seen: {abridged(reasons, 3)}."
    )


def _enforcing_labels(labels: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in labels.items() if key.startswith(_ENFORCE_LABEL)}


def _resources_it_requires(quota: Manifest) -> Any:
    spec = quota.get("spec") or {}
    return sorted(spec.get("hard") or ()), spec.get("scopes") or None, spec.get("scopeSelector") or None


def _identity(pod: Manifest) -> str:
    """Return a key that is equal for pods which differ only in the name of their workload."""
    metadata = pod["metadata"]
    owner_kinds = [owner["kind"] for owner in metadata["ownerReferences"]]
    return json.dumps([{**metadata, "generateName": "", "ownerReferences": owner_kinds}, pod["spec"]], default=str)


def _only(spec: dict[str, Any], fields: list[str]) -> dict[str, Any]:
    return {field: spec[field] for field in fields if field in spec}


def _with_resources_from(pod: Manifest, source_spec: dict[str, Any], as_zero: bool = False) -> Manifest:
    """Return the pod with the resources that its containers have in another spec, or with zero of each of those."""
    spec = dict(pod["spec"])
    for field in spec.keys() & {"containers", "initContainers"}:
        resources_by_name = {source.get("name"): _resources(source, as_zero) for source in source_spec.get(field, ())}
        spec[field] = [
            {**container, "resources": resources_by_name.get(container.get("name"), container.get("resources"))}
            for container in spec[field] or ()
        ]
    return {**pod, "spec": spec}


def _resources(container: dict[str, Any], as_zero: bool) -> dict[str, dict[str, str]]:
    resources = {side: resources_of(container, side) for side in SIDES}
    if as_zero:
        return {side: dict.fromkeys(quantities, "0") for side, quantities in resources.items()}
    return resources
