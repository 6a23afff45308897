"""What a schema cannot tell, by API group and kind. Any other custom resource is known by its schema alone."""

from __future__ import annotations

from ..._schema.changes import Path
from ..custom.forms import PLAIN
from ..custom.layout import MAIN, Field, Slot, container_path
from ..custom.paths import EACH
from ..custom.sites import Hints, Site, template_site
from .awx import AWX
from .eda import EDA
from .galaxy import GALAXY
from .installation import OperatorTable


def _elastic(main: str, *blocks: Path) -> Hints:
    """Return the hints for a kind of Elastic's, whose `podTemplate` in each of these blocks has no schema."""
    return Hints([template_site((*block, "podTemplate")) for block in blocks or [()]], main)


# The fields of CloudNativePG's Cluster, each with its place in the pod.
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

# These operators do so much that a schema cannot tell that each has a table of its own.
TABLES: dict[tuple[str, str], OperatorTable] = {
    ("awx.ansible.com", "AWX"): AWX,
    ("eda.ansible.com", "EDA"): EDA,
    ("galaxy.ansible.com", "Galaxy"): GALAXY,
}

# For these operators, a few hints complete the schema.
HINTS: dict[tuple[str, str], Hints] = {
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
