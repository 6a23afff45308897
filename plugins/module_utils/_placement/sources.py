"""Where a cluster's objects come from: its API server, or a snapshot file."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from .._errors import PodspecError, Warn
from .._k8s.api import Api, ApiError, NotServedError
from .._objects.kinds import dig
from .._text import load_documents
from .model import holds_a_place

SNAPSHOT_COMMAND = (
    "kubectl get nodes,pods,namespaces,limitranges,runtimeclasses,priorityclasses,pvc,pv,csinodes -A -o json"
)
_API_VERSIONS = {
    "CSINode": "storage.k8s.io/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
}
_HOLDS_A_PLACE = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"
_BLANKS = re.compile(r"\s*")

Keep = Callable[[dict[str, Any]], Any]


class Source(Protocol):
    # Completes "nodes ..." in a message.
    why_unread: str

    def read(self, kind: str, namespace: str | None, keep: Keep) -> list[Any] | None:
        """What `keep` makes of each object, or None if there is no telling. Of pods, those that hold a place."""


class Live:
    why_unread = "may not be listed by this account"

    def __init__(self, api: Api) -> None:
        self._api = api

    def read(self, kind: str, namespace: str | None, keep: Keep) -> list[Any] | None:
        query = {"fieldSelector": _HOLDS_A_PLACE} if kind == "Pod" else {}
        try:
            return self._api.items(_API_VERSIONS.get(kind, "v1"), kind, namespace, keep, **query)
        except NotServedError:
            return []
        except ApiError as error:
            if error.status == 403:
                return None
            raise


class Snapshot:
    why_unread = "are not in the snapshot"
    # Many clusters have none of these, so their absence does not show that they were left out.
    _OFTEN_NONE = ("Pod", "LimitRange", "CSINode")

    def __init__(self, path: str, warn: Warn) -> None:
        self._path = path
        self._objects: dict[str, list[dict[str, Any]]] = defaultdict(list)
        try:
            for document in _documents(_text(path)):
                self._add(document, None)
        except PodspecError as error:
            raise self._error(str(error)) from None
        if "Node" not in self._objects:
            raise self._error("it holds no nodes")
        if "Pod" not in self._objects:
            warn(f"snapshot {path} holds no pods, so its nodes are taken to be empty.")

    def read(self, kind: str, namespace: str | None, keep: Keep) -> list[Any] | None:
        if kind not in self._objects:
            return [] if kind in self._OFTEN_NONE else None
        found = []
        for item in self._objects[kind]:
            try:
                if holds_a_place(item) if kind == "Pod" else namespace in (None, item["metadata"].get("namespace")):
                    found.append(keep(item))
            except (AttributeError, KeyError, TypeError, ValueError, PodspecError) as error:
                fault = f"it has no {error.args[0]}" if isinstance(error, KeyError) else str(error)
                name = dig(item, "metadata", "name") or "without a name"
                raise self._error(f"{kind} {name} is not as the API server stores it ({fault})") from None
        return found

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
            self._objects[str(document.get("kind") or implied_kind)].append(document)

    def _error(self, fault: str) -> PodspecError:
        return PodspecError(f"snapshot {self._path}: {fault}. Make the file with `{SNAPSHOT_COMMAND}`")


def _text(path: str) -> str:
    try:
        data = Path(path).read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise PodspecError(f"it cannot be read ({error.strerror})") from None
    except UnicodeError:
        raise PodspecError("it is not UTF-8 text") from None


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
