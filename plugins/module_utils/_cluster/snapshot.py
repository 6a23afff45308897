"""A cluster that was saved to a file."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._limits import TOO_DEEP, is_too_deep
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_finished
from .._schema.shapes import Shape
from .._text import read_file
from .._yaml import load_documents
from .crds import CRD, schema_among
from .kinds import BUILT_IN_KINDS, WORKLOAD_KINDS, ServedKind, guessed_kind
from .schemas import schema_of_kind
from .views import View

SNAPSHOT_COMMAND = "ansible-playbook podspec.core.snapshot -e snapshot_dest=cluster.json"
# A List that podspec.core.snapshot has written holds its `Contents` under this key.
CONTENTS = "podspec.core/snapshot"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

# Many clusters have none of these, so their absence does not show that they were left out of the file.
_OFTEN_NONE = (
    *("Pod", "LimitRange", "ResourceQuota", "CSINode", "CSIDriver", "PodDisruptionBudget"),
    *("HorizontalPodAutoscaler", "VerticalPodAutoscaler", "ScaledObject"),
)
_BOUND_TO_EACH_OTHER = {
    "PersistentVolume": ("PersistentVolumeClaim", "volumeName"),
    "PersistentVolumeClaim": ("PersistentVolume", "claimRef"),
}
_JSON_START = re.compile(r'[\s\[]*\{\s*"')
_NOT_OBJECTS = "it holds something other than Kubernetes objects"
_NOT_BLANK = re.compile(r"\S")


class Contents(NamedTuple):
    """What podspec.core.snapshot knows beyond the objects. A file that kubectl has written says none of this."""

    taken: str
    context: str
    version: str
    # Every kind of the cluster, with its preferred API version.
    served: dict[str, str]
    # All the objects of these kinds are in the file.
    saved: list[str]
    schemas: dict[str, Any]


class Snapshot:
    """A file of objects, as the source behind a `ClusterReader`."""

    why_unread = "are not in the snapshot"

    def __init__(self, path: str, warn: Warn) -> None:
        self._path = path
        self._by_kind: dict[str, list[Manifest]] = defaultdict(list)
        self._by_kind_and_namespace: dict[ServedKind, dict[str, list[Manifest]]] = {}
        self._schemas: dict[tuple[str, str], Shape | None] = {}
        try:
            documents = _documents(read_file(path))
            self.contents = _contents_of(documents)
            for manifest in _objects_in(documents):
                self._by_kind[manifest["kind"]].append(manifest)
        except PodspecError as error:
            raise self._error(str(error)) from None
        if "Node" not in self._by_kind:
            raise self._error("it holds no nodes")
        if "Pod" not in self._by_kind and not self.contents:
            warn(f"snapshot {path} holds no pods, so its nodes are taken to be empty.")

    def fresh(self) -> Snapshot:
        """Return this source, which never changes."""
        return self

    def version(self) -> str:
        """Return the API server's version, or else that of the newest kubelet, which is seldom far behind."""
        if self.contents:
            return self.contents.version
        return max(str(dig(node, "status", "nodeInfo", "kubeletVersion") or "") for node in self._by_kind["Node"])

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds of the objects in the file, and those that it says the cluster serves."""
        served = self.contents.served if self.contents else {}
        in_file = [
            guessed_kind(api_version, kind)
            for kind, manifests in self._by_kind.items()
            for api_version in dict.fromkeys(str(manifest.get("apiVersion", "")) for manifest in manifests)
        ]
        named = (guessed_kind(api_version, name.partition(".")[0]) for name, api_version in served.items())
        return list(dict.fromkeys([*in_file, *named]))

    def kind_in_version(self, api_version: str, kind: str) -> ServedKind:
        """Take every kind to be served, since a file cannot tell which kinds were left out of it."""
        return guessed_kind(api_version, kind)

    def schema(self, api_version: str, kind: str) -> Shape | None:
        """Return the schema that the file has for the kind, in a CRD or as the cluster published it, or None."""
        if (api_version, kind) not in self._schemas:
            published = self.contents.schemas if self.contents else {}
            of_crd = schema_among(self._by_kind.get(CRD, ()), api_version, kind)
            self._schemas[api_version, kind] = of_crd or schema_of_kind(published, api_version, kind)
        return self._schemas[api_version, kind]

    def get(self, kind: ServedKind, namespace: str | None, name: str) -> Manifest | None:
        """Return one object, or None if the file does not hold it."""
        for manifest in self._in_namespace(kind, namespace):
            if dig(manifest, "metadata", "name") == name:
                return manifest
        return None

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> list[tuple[str | None, Any]] | None:
        """Return what the view keeps of every object, with its namespace. None means that the kind was not saved."""
        if not self._of_kind(kind) and not self._has_all_of(kind):
            return None
        leaves_out_finished = str(kind) == "Pod" and not view.with_finished_pods
        entries: list[tuple[str | None, Any]] = []
        for manifest in self._in_namespace(kind, namespace):
            try:
                own_namespace = manifest["metadata"].get("namespace") or "default"
                if leaves_out_finished and is_finished(manifest):
                    continue
                if "name" not in manifest["metadata"]:
                    raise KeyError("name")
                entries.append((own_namespace, view.keep(manifest) if view.keep else manifest))
            except (AttributeError, KeyError, TypeError, ValueError, RecursionError, PodspecError) as error:
                fault = f"it has no {error.args[0]}" if isinstance(error, KeyError) else str(error)
                name = dig(manifest, "metadata", "name") or "without a name"
                raise self._error(f"{kind} {name} is not as the API server stores it ({fault})") from None
        return entries

    def _has_all_of(self, kind: ServedKind) -> bool:
        """Return whether the cluster has none of a kind that the file has none of."""
        if not self.contents:
            return self._may_have_none(kind.kind)
        return str(kind) in self.contents.saved or str(kind) not in self.contents.served

    def _may_have_none(self, kind: str) -> bool:
        """Return the same for a file from kubectl, which does not say which kinds were asked for."""
        if kind not in _BOUND_TO_EACH_OTHER:
            return kind in _OFTEN_NONE
        # A file with the storage classes was saved with storage in mind, unless it has one half of a binding.
        other_kind, reference = _BOUND_TO_EACH_OTHER[kind]
        is_half = any(dig(other, "spec", reference) for other in self._by_kind.get(other_kind, ()))
        return "StorageClass" in self._by_kind and not is_half

    def _of_kind(self, kind: ServedKind) -> list[Manifest]:
        manifests = self._by_kind.get(kind.kind, [])
        # The items of a raw list have no apiVersion, so only a custom kind is told by its group.
        if kind in (BUILT_IN_KINDS.get(kind.kind), WORKLOAD_KINDS.get(kind.kind)):
            return manifests
        return [manifest for manifest in manifests if str(manifest.get("apiVersion")).startswith(f"{kind.group}/")]

    def _in_namespace(self, kind: ServedKind, namespace: str | None) -> list[Manifest]:
        """Return a kind's objects in one namespace, or in all if that is None."""
        if namespace is None:
            return self._of_kind(kind)
        if kind not in self._by_kind_and_namespace:
            by_namespace = defaultdict(list)
            for manifest in self._of_kind(kind):
                by_namespace[str(dig(manifest, "metadata", "namespace") or "default")].append(manifest)
            self._by_kind_and_namespace[kind] = by_namespace
        return self._by_kind_and_namespace[kind].get(namespace, [])

    def _error(self, fault: str) -> PodspecError:
        return PodspecError(f"snapshot {self._path}: {fault}. Make the file with `{SNAPSHOT_COMMAND}`")


def _contents_of(documents: list[Any]) -> Contents | None:
    saved = next((document[CONTENTS] for document in documents if dig(document, CONTENTS)), None)
    if saved is None:
        return None
    types = (str, str, str, dict, list, dict)
    values = [dig(saved, field) for field in Contents._fields]
    try:
        datetime.strptime(values[0], TIME_FORMAT)
        if all(map(isinstance, values, types)) and all(isinstance(schema, dict) for schema in values[-1].values()):
            return Contents(*values)
    except (TypeError, ValueError):
        pass
    raise PodspecError(f"its {CONTENTS} is damaged")


def _documents(text: str) -> list[Any]:
    """Return the documents in a snapshot's text, and raise if one of them is not whole."""
    return _json_documents(text) if _JSON_START.match(text) else _yaml_lists(text)


def _json_documents(text: str) -> list[Any]:
    """Parse JSON values that follow one another, as `kubectl get ... >> file` leaves them."""
    documents, position = [], 0
    try:
        while start := _NOT_BLANK.search(text, position):
            document, position = json.JSONDecoder().raw_decode(text, start.start())
            documents.append(document)
    except ValueError as error:
        raise PodspecError(f"it is not valid JSON, and may be cut short ({error})") from None
    except RecursionError:
        raise PodspecError(f"it {TOO_DEEP}") from None
    return documents


def _yaml_lists(text: str) -> list[Any]:
    """Parse YAML documents, which must be Lists.

    YAML that is cut short is still valid. But kubectl writes a List's `kind` after its items, so a cut takes that away.
    """
    documents = load_documents(text)
    for document in documents:
        if not isinstance(document, (dict, list)):
            raise PodspecError(_NOT_OBJECTS)
        if not (str(dig(document, "kind")).endswith("List") and "items" in document):
            raise PodspecError("it is YAML but not a whole List, with `items` and `kind: List`, so it may be cut short")
    return documents


def _objects_in(documents: list[Any]) -> Iterator[Manifest]:
    """Yield the objects in the documents and in their lists, in order, each with its `kind` filled in."""
    unvisited: list[tuple[Any, str | None]] = [(documents, None)]
    while unvisited:
        value, implied_kind = unvisited.pop()
        if isinstance(value, list):
            unvisited += [(item, implied_kind) for item in reversed(value)]
        elif not isinstance(value, dict):
            raise PodspecError(_NOT_OBJECTS)
        elif "items" in value:
            if dig(value, "metadata", "continue"):
                raise PodspecError("it holds only the first page of a list")
            # The items of a raw NodeList or PodList do not name their kind.
            unvisited.append((value["items"] or [], str(value.get("kind")).removesuffix("List")))
        else:
            value["kind"] = str(value.get("kind") or implied_kind)
            # Measuring every pod would take as long as the parsing, so a view measures the pods that it keeps.
            if value["kind"] != "Pod" and is_too_deep(value):
                raise PodspecError(f"a {value['kind']} in it {TOO_DEEP}")
            yield value
