"""Strimzi: a KafkaNodePool takes each block that it lacks from its Kafka, and a block of its own hides the Kafka's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._cluster.errors import ApiError
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._schema.changes import Path, is_within, path_text
from ..context import Context
from ..custom.layout import Fallback, Field, Layout
from ..custom.paths import value_in, with_value
from ..custom.relation import Relation

_CLUSTER_LABEL = "strimzi.io/cluster"
# A pool's `template` takes these keys. The Kafka's has more, which are about the cluster as a whole.
_TEMPLATE_KEYS = (
    *("pod", "kafkaContainer", "initContainer", "podSet", "persistentVolumeClaim"),
    *("perPodService", "perPodRoute", "perPodIngress"),
)
# These are paths below a pool's `spec`, and below its Kafka's `spec.kafka`.
_BLOCKS: tuple[Path, ...] = (("resources",), *(("template", key) for key in _TEMPLATE_KEYS))
# Before this operator version, a pool's `template` hides all of the Kafka's. From it on, each key hides only its like.
_HIDES_BY_KEY_SINCE = (0, 49)


def _pool_layout(layout: Layout, pool: Manifest, context: Context) -> Layout:
    """Return a pool's layout, in which a new block starts as a copy of the Kafka's."""
    name = dig(pool, "metadata", "labels", _CLUSTER_LABEL)
    try:
        kafka = context.find(pool["apiVersion"], "Kafka", dig(pool, "metadata", "namespace"), name) if name else None
    except ApiError as error:
        if error.status != 403:
            raise
        return _without_sight_of_kafka(layout, pool, name)
    inherited = dig(kafka, "spec", "kafka")
    if not kafka or not isinstance(inherited, dict):
        return layout
    template = {key: dig(inherited, "template", key) for key in _TEMPLATE_KEYS if dig(inherited, "template", key)}
    seeds = {}
    version = _operator_version(kafka)
    if version is None or version < _HIDES_BY_KEY_SINCE:
        seeds["template"] = template
    if not (_hides_whole_template(kafka) and dig(pool, "spec", "template") is not None):
        seeds.update({path_text(("template", key)): block for key, block in template.items()})
    fields = [_inheriting(field, kafka) for field in layout.fields]
    return layout._replace(fields=fields, seeds={**layout.seeds, **seeds})


def _inheriting(field: Field, kafka: Manifest) -> Field:
    block = next((block for block in _BLOCKS if is_within(field.path, block)), None)
    if block is None:
        return field
    fallback = Fallback(field.path, hidden_by=_hiding_block(block, kafka), other_spec=kafka["spec"]["kafka"])
    return field._replace(fallback=fallback)


def _without_sight_of_kafka(layout: Layout, pool: Manifest, kafka_name: str) -> Layout:
    """Return a layout that makes no block, since a new one could hide values that nobody can see."""
    reason = f"a new block would hide that of Kafka {kafka_name}, which these credentials may not read; grant get on it"
    if dig(pool, "spec", "template", "pod") is None:
        return layout._replace(parts=[part._replace(obstacle=reason) for part in layout.parts])
    absent_blocks = [block for block in _BLOCKS if value_in(pool.get("spec"), block) is None]
    fields = [
        field._replace(is_ignored=True) if any(is_within(field.path, block) for block in absent_blocks) else field
        for field in layout.fields
    ]
    return layout._replace(fields=fields)


def _kafka_under_pools(
    kafka: Manifest, context: Context, planned: Mapping[ObjectRef, Manifest]
) -> dict[ObjectRef, Manifest] | None:
    """Return the Kafka as the brokers of each of its pools get it."""
    ref = ObjectRef.of(kafka)
    pools = context.after_run(kafka["apiVersion"], "KafkaNodePool", ref.namespace, planned)
    if pools is None:
        return None
    return {
        ObjectRef.of(pool): {**kafka, "spec": _spec_under_pool(kafka, pool)}
        for pool in pools
        if dig(pool, "metadata", "labels", _CLUSTER_LABEL) == ref.name
    }


def _spec_under_pool(kafka: Manifest, pool: Manifest) -> dict[str, Any]:
    spec, pool_spec = kafka.get("spec") or {}, pool.get("spec")
    for block in _BLOCKS:
        if value_in(pool_spec, _hiding_block(block, kafka)) is not None:
            spec = with_value(spec, ("kafka", *block), value_in(pool_spec, block))
    return spec


def _hiding_block(block: Path, kafka: Manifest) -> Path:
    """Return the block that hides this one of the Kafka's, by being in a pool."""
    return block[:1] if _hides_whole_template(kafka) else block


def _hides_whole_template(kafka: Manifest) -> bool:
    version = _operator_version(kafka)
    return version is not None and version < _HIDES_BY_KEY_SINCE


def _operator_version(kafka: Manifest) -> tuple[int, int] | None:
    match = re.match(r"([0-9]{1,9})\.([0-9]{1,9})", str(dig(kafka, "status", "operatorLastSuccessfulVersion")))
    return (int(match[1]), int(match[2])) if match else None


KAFKA = Relation("KafkaNodePools", overridden=_kafka_under_pools)
KAFKA_NODE_POOL = Relation("Kafkas", inherit=_pool_layout)
