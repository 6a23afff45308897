"""What a schema cannot tell, by API group and kind. Any other custom resource is known by its schema alone."""

from __future__ import annotations

from collections.abc import Callable

from ..._objects.reference import Manifest
from ..._schema.changes import Path
from ..custom.forms import PLAIN
from ..custom.layout import MAIN, Field, Layout, Slot, container_path
from ..custom.paths import EACH
from ..custom.sites import Hints, Site, template_site
from .awx import awx_layout
from .eda import eda_layout
from .galaxy import galaxy_layout


def _elastic(main: str, *blocks: Path) -> Hints:
    """Its podTemplate has no schema."""
    return Hints([template_site((*block, "podTemplate")) for block in blocks or [()]], main)


_CLOUDNATIVE_PG: dict[str, Path] = {
    "affinity.nodeSelector": ("spec", "nodeSelector"),
    "affinity.tolerations": ("spec", "tolerations"),
    "affinity.nodeAffinity": ("spec", "affinity", "nodeAffinity"),
    "affinity.additionalPodAffinity": ("spec", "affinity", "podAffinity"),
    "affinity.additionalPodAntiAffinity": ("spec", "affinity", "podAntiAffinity"),
    **{key: ("spec", key) for key in ("topologySpreadConstraints", "priorityClassName", "schedulerName")},
    "imagePullSecrets": ("spec", "imagePullSecrets"),
    **{key: container_path(MAIN, key) for key in ("resources", "env", "envFrom", "imagePullPolicy")},
}

TABLES: dict[tuple[str, str], Hints | Callable[[Manifest], Layout]] = {
    ("awx.ansible.com", "AWX"): awx_layout,
    ("eda.ansible.com", "EDA"): eda_layout,
    ("galaxy.ansible.com", "Galaxy"): galaxy_layout,
    ("postgresql.cnpg.io", "Cluster"): Hints(
        [Site((), [Field(tuple(key.split(".")), PLAIN, (Slot("", slot),)) for key, slot in _CLOUDNATIVE_PG.items()])],
        main="postgres",
    ),
    ("elasticsearch.k8s.elastic.co", "Elasticsearch"): _elastic("elasticsearch", ("nodeSets", EACH)),
    ("kibana.k8s.elastic.co", "Kibana"): _elastic("kibana"),
    ("apm.k8s.elastic.co", "ApmServer"): _elastic("apm-server"),
    ("enterprisesearch.k8s.elastic.co", "EnterpriseSearch"): _elastic("enterprise-search"),
    ("logstash.k8s.elastic.co", "Logstash"): _elastic("logstash"),
    ("maps.k8s.elastic.co", "ElasticMapsServer"): _elastic("maps"),
    ("agent.k8s.elastic.co", "Agent"): _elastic("agent", ("daemonSet",), ("deployment",), ("statefulSet",)),
    ("beat.k8s.elastic.co", "Beat"): _elastic("", ("daemonSet",), ("deployment",)),
    ("argoproj.io", "Rollout"): Hints(unless="workloadRef"),
    ("monitoring.coreos.com", "Prometheus"): Hints(main="prometheus"),
    ("monitoring.coreos.com", "Alertmanager"): Hints(main="alertmanager"),
    ("rabbitmq.com", "RabbitmqCluster"): Hints(main="rabbitmq", inherited=["tolerations"]),
}
