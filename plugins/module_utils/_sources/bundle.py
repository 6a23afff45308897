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
    """Return the pod source of each manifest. They count as bundled if more than one of them has pods."""
    is_bundled = is_bundle(manifests, context)
    return [source_of(manifest, context, is_bundled) for manifest in manifests]


def is_bundle(manifests: Sequence[Manifest], context: Context) -> bool:
    """Return whether more than one of the manifests has pods, so that shared settings are not meant for just one."""
    return sum(source_of(manifest, context).has_pods for manifest in manifests) > 1


def warn_of_unknown(manifests: Sequence[Manifest], sources: Sequence[PodSource], fix: str, warn: Warn) -> None:
    """Warn of the manifests that may hold pods while no schema tells where. The sentence `fix` ends the warning."""
    names = [display_name(manifest) for manifest, source in zip(manifests, sources) if source.is_unknown]
    if names:
        warn(f"No schema tells whether these hold pods, so they are left as they are: {abridged(names)}. {fix}")
