"""Finds the workloads that a task has moved off some nodes, and that their deployer would send back there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._cluster.views import View
from ..._deployers.declared import declared_by
from ..._deployers.next_write import after_next_write
from ..._deployers.registry import deployer_of
from ..._findings.breaks_deploy import BREAKS_DEPLOY
from ..._findings.finding import Finding
from ..._objects.reference import ObjectRef
from ..._record.annotation import read_record, record_text
from ..._record.original import find_original
from ..._sources.template import PodTemplate
from ..._wording import sentences
from ..cluster import Cluster
from ..model import Node
from .pins import LASTING_KINDS, needs_one_of

_ONLY_CHANGED_BY_US = View(lambda workload: workload if record_text(workload) else None)


def returning_pins(cluster: Cluster, removed_nodes: Sequence[Node]) -> Iterator[tuple[ObjectRef, Finding]]:
    """Yield each workload that could run only on the removed nodes after its deployer's next write."""
    reader, source = cluster.reader, PodTemplate()
    # A snapshot keeps neither the undo record nor what a deployer has declared.
    for kind in LASTING_KINDS if reader.is_live else ():
        for live in reader.list_objects(kind, None, _ONLY_CHANGED_BY_US) or ():
            deployer = deployer_of(live, reader)
            if not deployer or needs_one_of(removed_nodes, live, cluster):
                continue
            original = source.put(live, find_original(source.shape, source.get(live), read_record(live)).value)
            written = after_next_write(deployer, declared_by(deployer, live, original, reader), original, live)
            if needs_one_of(removed_nodes, written, cluster):
                harm = f"The next {deployer.next_write} of {deployer} would pin it to these nodes again"
                yield ObjectRef.of(live), BREAKS_DEPLOY.finding(sentences(harm, f"To fix: {deployer.fix}"))
