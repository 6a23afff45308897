"""Where a cluster's objects come from: its API server, or a snapshot file."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, Protocol

from .._cluster.api import Api, ApiError, NotServedError
from .._errors import PodspecError, Warn
from .._objects.kinds import KINDS, dig
from .._objects.status import UNFINISHED_PODS, is_finished
from .._text import read_file
from .._yaml import load_documents

SNAPSHOT_COMMAND = (
    "kubectl get nodes,pods,ns,limits,quota,runtimeclasses,priorityclasses,pvc,pv,csinodes,csidrivers -A -o json"
)
_API_VERSIONS = {
    **{name: kind.api_version for name, kind in KINDS.items()},
    "CSIDriver": "storage.k8s.io/v1",
    "CSINode": "storage.k8s.io/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
}
_BLANKS = re.compile(r"\s*")

Keep = Callable[[dict[str, Any]], Any]


class Source(Protocol):
    """A kind that is not in every cluster is spelled with its API group, as in `NodePool.karpenter.sh`."""

    # Completes "nodes ..." in a message.
    why_unread: str
    api: Api | None

    @property
    def version(self) -> str:
        """Such as v1.34.3-gke.1, or empty if there is no telling."""

    def serves(self, kind: str) -> bool:
        """Whether the cluster has this kind, which is spelled with its group."""

    def read(self, kind: str, namespace: str | None, keep: Keep, name: str = "") -> list[Any] | None:
        """What `keep` makes of each object, or None if there is no telling. Finished pods are left out."""


class Live:
    why_unread = "may not be listed by this account"

    def __init__(self, api: Api) -> None:
        self.api: Api | None = api
        self._api = api

    @cached_property
    def version(self) -> str:
        return self._api.read("/version").get("gitVersion", "")

    def serves(self, kind: str) -> bool:
        return self._api_version(kind) is not None

    def read(self, kind: str, namespace: str | None, keep: Keep, name: str = "") -> list[Any] | None:
        query: dict[str, Any] = {"fieldSelector": UNFINISHED_PODS} if kind == "Pod" else {}
        try:
            if (api_version := self._api_version(kind)) is None:
                return []
            if name:
                found = self._api.get(api_version, kind, namespace, name)
                return [keep(found)] if found else []
            return self._api.items(api_version, kind.partition(".")[0], namespace, keep, **query)
        except NotServedError:
            return []
        except ApiError as error:
            if error.status == 403:
                return None
            raise

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        groups = self._api.read("/apis")["groups"]
        return {group["name"]: [each["groupVersion"] for each in group["versions"]] for group in groups}

    def _api_version(self, kind: str) -> str | None:
        name, _dot, group = kind.partition(".")
        if not group:
            return _API_VERSIONS.get(kind, "v1")
        for api_version in self._groups.get(group, ()):
            with suppress(NotServedError):
                self._api.resource(api_version, name)
                return api_version
        return None


class Snapshot:
    why_unread = "are not in the snapshot"
    api: Api | None = None
    # Many clusters have none of these, so their absence does not show that they were left out.
    _OFTEN_NONE = ("Pod", "LimitRange", "ResourceQuota", "CSINode", "CSIDriver")

    def __init__(self, path: str, warn: Warn) -> None:
        self._path = path
        self._objects: dict[str, list[dict[str, Any]]] = defaultdict(list)
        try:
            for document in _documents(read_file(path)):
                self._add(document, None)
        except PodspecError as error:
            raise self._error(str(error)) from None
        if "Node" not in self._objects:
            raise self._error("it holds no nodes")
        if "Pod" not in self._objects:
            warn(f"snapshot {path} holds no pods, so its nodes are taken to be empty.")

    @cached_property
    def version(self) -> str:
        """That of the newest kubelet, which is seldom far behind the server."""
        return max(str(dig(node, "status", "nodeInfo", "kubeletVersion") or "") for node in self._objects["Node"])

    def serves(self, kind: str) -> bool:
        return bool(self._of_kind(kind))

    def read(self, kind: str, namespace: str | None, keep: Keep, name: str = "") -> list[Any] | None:
        if kind not in self._objects and "." not in kind:
            return [] if kind in self._OFTEN_NONE else None
        found = []
        for item in self._of_kind(kind):
            try:
                if namespace and item["metadata"].get("namespace") != namespace:
                    continue
                if kind == "Pod" and is_finished(item):
                    continue
                if not name or item["metadata"]["name"] == name:
                    found.append(keep(item))
            except (AttributeError, KeyError, TypeError, ValueError, PodspecError) as error:
                fault = f"it has no {error.args[0]}" if isinstance(error, KeyError) else str(error)
                culprit = dig(item, "metadata", "name") or "without a name"
                raise self._error(f"{kind} {culprit} is not as the API server stores it ({fault})") from None
        return found

    def _of_kind(self, kind: str) -> list[dict[str, Any]]:
        name, _dot, group = kind.partition(".")
        items = self._objects.get(name, [])
        return [item for item in items if str(item.get("apiVersion")).startswith(f"{group}/")] if group else items

    def _add(self, document: Any, implied_kind: str | None) -> None:
        if isinstance(document, list):
            for item in document:
                self._add(item, implied_kind)
        elif not isinstance(document, dict):
            raise PodspecError("it holds something other than Kubernetes objects")
        elif "items" in document:
            # The items of a raw NodeList or PodList do not name their kind.
            self._add(document["items"] or [], str(document.get("kind")).removesuffix("List"))
        else:
            document["kind"] = str(document.get("kind") or implied_kind)
            self._objects[document["kind"]].append(document)

    def _error(self, fault: str) -> PodspecError:
        return PodspecError(f"snapshot {self._path}: {fault}. Make the file with `{SNAPSHOT_COMMAND}`")


def _documents(text: str) -> list[Any]:
    """JSON values one after another, as `kubectl get ... >> file` leaves them, or else YAML documents."""
    if not re.match(r'\s*(\[\s*)?\{\s*"', text):
        return load_documents(text)
    documents, position = [], 0
    try:
        while (position := _BLANKS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            document, position = json.JSONDecoder().raw_decode(text, position)
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise PodspecError(f"it is not valid JSON, and may be cut short ({error})") from None
    return documents
