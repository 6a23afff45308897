"""What a schema cannot tell, by API group and kind. Any other custom resource is known by its schema alone."""

from __future__ import annotations

from ..._schema.changes import Path
from ..custom.forms import PLAIN
from ..custom.layout import MAIN_CONTAINER, Field, Slot, container_path
from ..custom.paths import ANY_ENTRY
from ..custom.relation import Relation
from ..custom.sites import Hints, Site, template_site
from ..links import OLM_GROUP
from .awx import AWX
from .eda import EDA
from .galaxy import GALAXY
from .installation import OperatorTable
from .olm import CLUSTER_SERVICE_VERSION, SUBSCRIPTION, SUBSCRIPTION_HINTS
from .strimzi import KAFKA, KAFKA_NODE_POOL


def _elastic(main_container: str, *blocks: Path) -> Hints:
    """Return the hints for a kind of Elastic's, whose `podTemplate` in each of these blocks has no schema."""
    return Hints([template_site((*block, "podTemplate")) for block in blocks or [()]], main_container)


# The fields of CloudNativePG's Cluster, each with its place in the pod.
_CLOUDNATIVE_PG: dict[str, Path] = {
    "affinity.nodeSelector": ("spec", "nodeSelector"),
    "affinity.tolerations": ("spec", "tolerations"),
    "affinity.nodeAffinity": ("spec", "affinity", "nodeAffinity"),
    "affinity.additionalPodAffinity": ("spec", "affinity", "podAffinity"),
    "affinity.additionalPodAntiAffinity": ("spec", "affinity", "podAntiAffinity"),
    **{key: ("spec", key) for key in ("topologySpreadConstraints", "priorityClassName", "schedulerName")},
    "imagePullSecrets": ("spec", "imagePullSecrets"),
    **{key: container_path(MAIN_CONTAINER, key) for key in ("resources", "env", "envFrom", "imagePullPolicy")},
}
_CLOUDNATIVE_PG_FIELDS = [
    Field(tuple(dotted_path.split(".")), PLAIN, (Slot("", pod_path),))
    for dotted_path, pod_path in _CLOUDNATIVE_PG.items()
]

# Each of these operators has a table of its own, because a schema tells too little about how it uses its fields.
TABLES: dict[tuple[str, str], OperatorTable] = {
    ("awx.ansible.com", "AWX"): AWX,
    ("eda.ansible.com", "EDA"): EDA,
    ("galaxy.ansible.com", "Galaxy"): GALAXY,
}

# For these operators, a few hints complete the schema.
HINTS: dict[tuple[str, str], Hints] = {
    ("postgresql.cnpg.io", "Cluster"): Hints([Site((), _CLOUDNATIVE_PG_FIELDS)], main_container="postgres"),
    ("elasticsearch.k8s.elastic.co", "Elasticsearch"): _elastic("elasticsearch", ("nodeSets", ANY_ENTRY)),
    ("kibana.k8s.elastic.co", "Kibana"): _elastic("kibana"),
    ("apm.k8s.elastic.co", "ApmServer"): _elastic("apm-server"),
    ("enterprisesearch.k8s.elastic.co", "EnterpriseSearch"): _elastic("enterprise-search"),
    ("logstash.k8s.elastic.co", "Logstash"): _elastic("logstash"),
    ("maps.k8s.elastic.co", "ElasticMapsServer"): _elastic("maps"),
    ("agent.k8s.elastic.co", "Agent"): _elastic("agent", ("daemonSet",), ("deployment",), ("statefulSet",)),
    ("beat.k8s.elastic.co", "Beat"): _elastic("", ("daemonSet",), ("deployment",)),
    ("argoproj.io", "Rollout"): Hints(reference_field="workloadRef"),
    ("monitoring.coreos.com", "Prometheus"): Hints(main_container="prometheus"),
    ("monitoring.coreos.com", "Alertmanager"): Hints(main_container="alertmanager"),
    (OLM_GROUP, "Subscription"): SUBSCRIPTION_HINTS,
    ("rabbitmq.com", "RabbitmqCluster"): Hints(main_container="rabbitmq", inherited_fields=["tolerations"]),
}

# These kinds share their pods with another kind.
RELATIONS: dict[tuple[str, str], Relation] = {
    ("kafka.strimzi.io", "Kafka"): KAFKA,
    ("kafka.strimzi.io", "KafkaNodePool"): KAFKA_NODE_POOL,
    (OLM_GROUP, "ClusterServiceVersion"): CLUSTER_SERVICE_VERSION,
    (OLM_GROUP, "Subscription"): SUBSCRIPTION,
}
