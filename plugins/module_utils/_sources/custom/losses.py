"""Settings that a part cannot hold, and when that is an error."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..._errors import PodspecError, Warn
from ..._schema.changes import Path, paths_overlap
from ..._wording import abridged
from .pods import place_text

NO_FIELD = "the resource has no field for"
PRUNED = "the resource's CRD has no place for"
_USE_ADMISSION = "the admission role can add a node selector and tolerations to any pod"


class Loss(NamedTuple):
    """A setting that one part cannot hold."""

    part: str
    path: Path
    # The start of a sentence that ends with the path, such as NO_FIELD.
    reason: str
    # The name of the layer that gave the setting.
    layer: str
    # That layer is for this part alone.
    is_own: bool


def report_losses(losses: Sequence[Loss], parts: Collection[str], warn: Warn, is_lenient: bool) -> None:
    """Raise for the losses that are errors. If there are none, warn of the others.

    A part's own setting must reach that part. A shared setting must reach at least one of `parts`, unless `is_lenient`.
    """
    errors = [loss for loss in losses if loss.is_own or (not is_lenient and _is_lost_in_all(loss, losses, parts))]
    if errors:
        is_placement = any(loss.path[1:2] in (("nodeSelector",), ("tolerations",)) for loss in errors)
        fix = f"remove it ({_USE_ADMISSION})" if is_placement else "remove it, or set it only where it fits"
        raise PodspecError(f"{'; '.join(sentence for sentence, _pod_count in _sentences(errors))}; {fix}")
    for sentence, pod_count in _sentences(losses):
        warn(f"{sentence}, so {'that pod goes' if pod_count == 1 else 'those pods go'} without")


def _is_lost_in_all(loss: Loss, losses: Sequence[Loss], parts: Collection[str]) -> bool:
    """Tell whether every part has lost the same setting."""
    path = _without_container(loss.path)
    return {other.part for other in losses if paths_overlap(_without_container(other.path), path)} == set(parts)


def _without_container(path: Path) -> Path:
    """Cut the container off a path, so that a setting compares equal in parts whose containers have other names."""
    is_in_container = path[1:2] in (("containers",), ("initContainers",)) and len(path) > 3
    return path[3:] if is_in_container else path


def _sentences(losses: Sequence[Loss]) -> list[tuple[str, int]]:
    """Return sentences that name the losses, each with its number of pods. Parts that lose the same share one."""
    places: dict[tuple[str, str, str], list[str]] = {}
    for loss in losses:
        places.setdefault((loss.layer, loss.reason, loss.part), []).append(place_text(loss.path))
    pods_by_opening: dict[str, list[str]] = {}
    for (layer, reason, part), lost_places in places.items():
        problem = f"{reason} {abridged(dict.fromkeys(lost_places), 6)}"
        pods_by_opening.setdefault(f"{layer}: {problem}" if layer else problem, []).append(f"the {part} pod")
    return [(f"{opening} of {', '.join(pods)}", len(pods)) for opening, pods in pods_by_opening.items()]
