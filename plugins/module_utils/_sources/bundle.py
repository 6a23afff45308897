"""Custom resources among manifests that no cluster holds yet: a filter's input, or a rendered chart."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import Warn
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .._wording import abridged
from .context import Context
from .registry import source_of
from .source import PodSource


def sources_of(manifests: Sequence[Manifest], context: Context) -> list[PodSource]:
    is_bundle = sum(source_of(each, context).has_pods for each in manifests) > 1
    return [source_of(each, context, is_bundle) for each in manifests]


def warn_of_unknown(manifests: Sequence[Manifest], sources: Sequence[PodSource], mend: str, warn: Warn) -> None:
    if unknown := [display_name(each) for each, source in zip(manifests, sources) if source.is_unknown]:
        warn(f"No schema tells whether these hold pods, so they are left as they are: {abridged(unknown)}. {mend}")
