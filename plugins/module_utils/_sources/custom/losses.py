"""Settings that a part cannot hold, and when that is an error."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..._errors import PodspecError, Warn
from ..._schema.changes import Path, paths_overlap
from ..._wording import abridged
from .pods import place_text

NO_FIELD = "the resource has no field for"
PRUNED = "the resource's definition has no place for"
_ELSEWHERE = "the admission role can add a node selector and tolerations to any pod"


class Loss(NamedTuple):
    part: str
    path: Path
    reason: str  # The path follows it in a sentence.
    layer: str
    is_own: bool  # The layer is for this part alone.


def report_losses(losses: Sequence[Loss], parts: Collection[str], warn: Warn, is_lenient: bool) -> None:
    """A shared setting need not suit every part, but it must suit one. A part's own setting must reach it."""
    if refused := [each for each in losses if each.is_own or not (is_lenient or _suits_another(each, losses, parts))]:
        is_placement = any(each.path[1:2] in (("nodeSelector",), ("tolerations",)) for each in refused)
        mend = f"remove it ({_ELSEWHERE})" if is_placement else "remove it, or set it only where it fits"
        raise PodspecError(f"{'; '.join(sentence for sentence, _count in _sentences(refused))}; {mend}")
    for sentence, count in _sentences(losses):
        warn(f"{sentence}, so {'that pod goes' if count == 1 else 'those pods go'} without")


def _suits_another(loss: Loss, losses: Sequence[Loss], parts: Collection[str]) -> bool:
    return {each.part for each in losses if paths_overlap(_in_any_container(each), _in_any_container(loss))} != set(
        parts
    )


def _in_any_container(loss: Loss) -> Path:
    is_inside = loss.path[1:2] in (("containers",), ("initContainers",)) and len(loss.path) > 3
    return loss.path[3:] if is_inside else loss.path


def _sentences(losses: Sequence[Loss]) -> list[tuple[str, int]]:
    """Parts that lose the same share a sentence. Each comes with the number of its parts."""
    places: dict[tuple[str, str, str], dict[str, None]] = {}
    for loss in losses:
        places.setdefault((loss.layer, loss.reason, loss.part), {})[place_text(loss.path)] = None
    pods: dict[str, list[str]] = {}
    for (layer, reason, part), paths in places.items():
        pods.setdefault(f"{layer}: {reason} {abridged(paths, 6)}".removeprefix(": "), []).append(f"the {part} pod")
    return [(f"{start} of {', '.join(names)}", len(names)) for start, names in pods.items()]
