"""How much of each listed object a caller keeps, so that a large cluster fits in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .._objects.reference import Manifest


class View(NamedTuple):
    """A way to list objects. The reader caches by view, so make a view once, as a constant."""

    # This function makes what is kept of an object, or returns None to leave the object out. It must not change it.
    keep: Callable[[Manifest], Any] | None = None
    # The API server need send only the metadata.
    only_metadata: bool = False
    # Pods that have succeeded or failed are listed too. They hold no place on a node, so most callers do without them.
    with_finished_pods: bool = False


WHOLE = View()
METADATA = View(only_metadata=True)
WHOLE_WITH_FINISHED_PODS = View(with_finished_pods=True)
