"""Tells which kind a user's word for one stands for."""

from __future__ import annotations

from .._cluster.kinds import WORKLOAD_KINDS, ServedKind, guessed_kind
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._objects.reference import Manifest
from .._sources.registry import is_custom
from .._wording import suggestion


class UnknownKindError(PodspecError):
    """No kind has this name. Another cluster might serve one, so this is no error in what is `optional`."""

    def __init__(self, text: str, hint: str) -> None:
        super().__init__(f"the cluster serves no kind {text!r}; {hint}")
        self.text = text
        self.hint = hint


def kind_called(reader: ClusterReader, text: str) -> ServedKind:
    """Return the kind with pods that kubectl would take the text for.

    As with kubectl, Kubernetes' own kind wins over a custom one of the same name.
    """
    for kind in WORKLOAD_KINDS.values():
        if kind.is_called(text):
            return kind
    called = [kind for kind in reader.all_kinds() if kind.is_called(text)]
    custom = list(filter(is_custom_kind, called))
    # `Kafka.kafka` may abbreviate several groups, but a group's whole name is never ambiguous.
    custom = [kind for kind in custom if text.lower().endswith(f".{kind.group}")] or custom
    if len(custom) > 1:
        raise PodspecError(f"{text!r} is a kind in several API groups; give one of {', '.join(map(str, custom))}")
    if custom:
        return custom[0]
    if called:
        raise PodspecError(f"{text!r} is not a kind that holds pods; {suggestion(text, WORKLOAD_KINDS)}")
    custom_names = [str(kind) if "." in text else kind.kind for kind in reader.all_kinds() if is_custom_kind(kind)]
    raise UnknownKindError(text, suggestion(text, [*WORKLOAD_KINDS, *custom_names]))


def is_custom_kind(kind: ServedKind) -> bool:
    """Return whether the objects of this kind are custom resources."""
    return is_custom({"apiVersion": kind.api_version, "kind": kind.kind})


def kind_of(manifest: Manifest) -> ServedKind:
    """Return the kind of an object without asking a cluster. The plural of a custom kind is a guess."""
    return guessed_kind(str(manifest.get("apiVersion", "")), str(manifest.get("kind")))
