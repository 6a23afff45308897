"""The keys that say which objects are meant, in a component or in its `exclude`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._cluster.kinds import WORKLOAD_KINDS, ServedKind, guessed_kind
from .._errors import Warn
from .._layers.reader import LayerReader
from .._layers.scalars import as_text, read_scalar
from .._layers.where import Where
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import Manifest
from .._schema.selectors import selector_matches
from .._schema.shapes import shape_of
from .._wording import abridged, nearest
from .label_selector import read_label_selector

SELECTOR_KEYS = ("kind", "namespace", "namespace_selector", "name", "label_selector", "all", "on_nodes")
EVERY_NAMESPACE = "*"
_SYSTEM_PREFIXES = ("kube-", "openshift-")

LabelSelector = dict[str, Any]


class Selector(NamedTuple):
    """Every key that is given must hold."""

    kinds: Sequence[str] = ()  # As typed.
    namespaces: Sequence[str] = ()
    namespace_selector: LabelSelector | None = None
    name: str | None = None
    labels: LabelSelector | None = None
    is_all: bool = False
    on_nodes: LabelSelector | None = None

    @property
    def default_kinds(self) -> list[ServedKind]:
        """A DaemonSet belongs on its nodes, so moving everything does not mean it."""
        kinds = ("Deployment", "StatefulSet", "DeploymentConfig" if self.is_all else "DaemonSet", "CronJob")
        return [WORKLOAD_KINDS[kind] for kind in kinds]

    def matches(self, manifest: Manifest) -> bool:
        """By name and labels. The other keys take a cluster, or a chart."""
        is_named = self.name in (None, dig(manifest, "metadata", "name"))
        return is_named and selector_matches(self.labels or {}, dig(manifest, "metadata", "labels") or {})

    def no_match(self, kinds: Sequence[ServedKind], place: str, candidates: Sequence[Manifest] | None) -> str:
        """With the candidates, it says what might have been meant."""
        keys = {
            f"is named {self.name!r}": self.name,
            "has labels that match label_selector": self.labels,
            "runs on or is pinned to a node that on_nodes selects": self.on_nodes,
        }
        wishes = [text for text, value in keys.items() if value]
        named = " or ".join(each.kind for each in kinds if self.kinds or each.kind != "DeploymentConfig")
        problem = f"no {named} in {place} {' and '.join(wishes) or 'was found'}"
        return problem if candidates is None else f"{problem}; {self._hint(candidates)}"

    def _hint(self, candidates: Sequence[Manifest]) -> str:
        names = [str(dig(each, "metadata", "name")) for each in candidates]
        if self.name not in (None, *names) and (guess := nearest(self.name or "", names)):
            return f"did you mean {guess}?"
        for name, each in zip(names, candidates):
            pod_labels = dig(pod_template(each), "metadata", "labels") if self.labels and is_workload(each) else None
            if pod_labels and selector_matches(self.labels or {}, pod_labels) and not self.matches(each):
                return f"the pods of {name} do, but the selector is for the workload's own labels"
        return f"there are {abridged(names)}" if names else "there are none at all"


def read_selector(fields: Mapping[str, Any], where: Where, warn: Warn) -> Selector:
    def labels(key: str) -> LabelSelector | None:
        return read_label_selector(fields[key], where.key(key), warn, may_compare=True) if key in fields else None

    return Selector(
        read_names(fields.get("kind"), where.key("kind"), warn),
        read_namespaces(fields.get("namespace"), where.key("namespace"), warn),
        labels("namespace_selector"),
        where.key("name").call(as_text, fields["name"]).strip() if "name" in fields else None,
        labels("label_selector"),
        where.key("all").call(read_scalar, shape_of("boolean"), fields.get("all", False)),
        labels("on_nodes"),
    )


def read_names(value: Any, where: Where, warn: Warn) -> tuple[str, ...]:
    """One, a list, or several in a text with commas as kubectl takes them."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "- ")):
        value = LayerReader(warn).parsed(str(value), where)
    texts = (where.call(as_text, each) for each in (value if isinstance(value, list) else [value]) if each is not None)
    return tuple(dict.fromkeys(name for text in texts for name in text.replace(",", " ").split()))


def read_namespaces(value: Any, where: Where, warn: Warn) -> tuple[str, ...]:
    names = read_names(value, where, warn)
    for name in names:
        if name != EVERY_NAMESPACE and set(name) & set("*?"):
            raise where.error(f"{name[:80]!r} is a pattern; list the names, give '*' alone, or use namespace_selector")
    return names


def is_among(namespace: str | None, namespaces: Sequence[str]) -> bool:
    """`*` leaves out the cluster's own, which only their names reach."""
    return namespace in namespaces or (
        EVERY_NAMESPACE in namespaces and not (namespace or "").startswith(_SYSTEM_PREFIXES)
    )


def kind_of(manifest: Manifest) -> ServedKind:
    """For an object that no cluster has been asked about. Its plural is a guess."""
    return guessed_kind(str(manifest.get("apiVersion", "")), str(manifest.get("kind")))
