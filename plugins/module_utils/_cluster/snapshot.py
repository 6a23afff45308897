"""A cluster that was saved to a file."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from typing import Any

from .._errors import PodspecError, Warn
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_finished
from .._schema.shapes import Shape
from .._text import read_file
from .._yaml import load_documents
from .crds import CRD, schema_among
from .kinds import BUILT_IN_KINDS, WORKLOAD_KINDS, ServedKind, guessed_kind
from .views import View

SNAPSHOT_COMMAND = (
    "kubectl get nodes,pods,ns,limits,quota,runtimeclasses,priorityclasses,pvc,pv,csinodes,csidrivers -A -o json"
)
# Many clusters have none of these, so their absence does not show that they were left out of the file.
_OFTEN_NONE = ("Pod", "LimitRange", "ResourceQuota", "CSINode", "CSIDriver", "PodDisruptionBudget")
_BLANKS = re.compile(r"\s*")


class Snapshot:
    """A file of objects, as the source behind a `ClusterReader`."""

    why_unread = "are not in the snapshot"

    def __init__(self, path: str, warn: Warn) -> None:
        self._path = path
        self._by_kind: dict[str, list[Manifest]] = defaultdict(list)
        try:
            for document in _documents(read_file(path)):
                self._add(document, None)
        except PodspecError as error:
            raise self._error(str(error)) from None
        if "Node" not in self._by_kind:
            raise self._error("it holds no nodes")
        if "Pod" not in self._by_kind:
            warn(f"snapshot {path} holds no pods, so its nodes are taken to be empty.")

    def fresh(self) -> Snapshot:
        """Return this source, which never changes."""
        return self

    def version(self) -> str:
        """Return the version of the newest kubelet, which is seldom far behind the API server."""
        return max(str(dig(node, "status", "nodeInfo", "kubeletVersion") or "") for node in self._by_kind["Node"])

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds of the objects in the file."""
        return [
            guessed_kind(api_version, kind)
            for kind, manifests in self._by_kind.items()
            for api_version in dict.fromkeys(str(manifest.get("apiVersion", "")) for manifest in manifests)
        ]

    def kind_in_version(self, api_version: str, kind: str) -> ServedKind:
        """Take every kind to be served, since a file cannot tell which kinds were left out of it."""
        return guessed_kind(api_version, kind)

    def schema(self, api_version: str, kind: str) -> Shape | None:
        """Return the schema that a CRD in the file gives to the kind, or None."""
        return schema_among(self._by_kind.get(CRD, ()), api_version, kind)

    def get(self, kind: ServedKind, namespace: str | None, name: str) -> Manifest | None:
        """Return one object, or None if the file does not hold it."""
        for manifest in self._of_kind(kind):
            if dig(manifest, "metadata", "name") == name and namespace in (None, _namespace_of(manifest)):
                return manifest
        return None

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> list[tuple[str | None, Any]] | None:
        """Return what the view keeps of every object, with its namespace. None means that the kind was not saved."""
        manifests = self._of_kind(kind)
        if not manifests and kind.kind not in _OFTEN_NONE:
            return None
        leaves_out_finished = str(kind) == "Pod" and not view.with_finished_pods
        entries: list[tuple[str | None, Any]] = []
        for manifest in manifests:
            try:
                own_namespace = manifest["metadata"].get("namespace") or "default"
                if namespace not in (None, own_namespace) or (leaves_out_finished and is_finished(manifest)):
                    continue
                if "name" not in manifest["metadata"]:
                    raise KeyError("name")
                entries.append((own_namespace, view.keep(manifest) if view.keep else manifest))
            except (AttributeError, KeyError, TypeError, ValueError, PodspecError) as error:
                fault = f"it has no {error.args[0]}" if isinstance(error, KeyError) else str(error)
                name = dig(manifest, "metadata", "name") or "without a name"
                raise self._error(f"{kind} {name} is not as the API server stores it ({fault})") from None
        return entries

    def _of_kind(self, kind: ServedKind) -> list[Manifest]:
        manifests = self._by_kind.get(kind.kind, [])
        # The items of a raw list have no apiVersion, so only a custom kind is told by its group.
        if kind in (BUILT_IN_KINDS.get(kind.kind), WORKLOAD_KINDS.get(kind.kind)):
            return manifests
        return [manifest for manifest in manifests if str(manifest.get("apiVersion")).startswith(f"{kind.group}/")]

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
            self._by_kind[document["kind"]].append(document)

    def _error(self, fault: str) -> PodspecError:
        return PodspecError(f"snapshot {self._path}: {fault}. Make the file with `{SNAPSHOT_COMMAND}`")


def _namespace_of(manifest: Manifest) -> str:
    return dig(manifest, "metadata", "namespace") or "default"


def _documents(text: str) -> list[Any]:
    """Parse JSON values that follow one another, as `kubectl get ... >> file` leaves them, or else YAML documents."""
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
