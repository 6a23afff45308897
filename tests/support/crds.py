"""Small schemas in the manner of real operators'."""

TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
FREE = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
LABELS = {"type": "object", "additionalProperties": TEXT}


def block(*required, **fields):
    return {"type": "object", "properties": fields, **({"required": list(required)} if required else {})}


def list_of(item):
    return {"type": "array", "items": item}


def default(schema, value):
    return {**schema, "default": value}


TOLERATIONS = list_of(block(key=TEXT, operator=TEXT, value=TEXT, effect=TEXT, tolerationSeconds=NUMBER))
AFFINITY = block(nodeAffinity=FREE, podAffinity=FREE, podAntiAffinity=FREE)
RESOURCES = block(requests=LABELS, limits=LABELS)
ENV = list_of(block(name=TEXT, value=TEXT))
CONTAINERS = list_of(block("name", name=TEXT, image=TEXT, env=ENV, resources=RESOURCES))
PLACED = {"nodeSelector": LABELS, "tolerations": TOLERATIONS}
TEMPLATE = block(
    metadata=block(labels=LABELS), spec=block("containers", containers=CONTAINERS, affinity=AFFINITY, **PLACED)
)

_STRIMZI = block(
    replicas=default(NUMBER, 1),
    resources=RESOURCES,
    template=block(
        pod=block(
            metadata=block(labels=LABELS),
            affinity=AFFINITY,
            tolerations=TOLERATIONS,
            priorityClassName=TEXT,
            tmpDirSizeLimit=TEXT,
        ),
        kafkaContainer=block(env=ENV),
        initContainer=block(env=ENV),
    ),
)


def _eda_block(replicas, **more):
    placed = {"node_selector": LABELS, "tolerations": TOLERATIONS, "resource_requirements": RESOURCES}
    return block(**placed, **more, **({"replicas": default(NUMBER, replicas)} if replicas else {}))


_ONLY_CPU = block(requests=block(cpu=TEXT), limits=block(cpu=TEXT))
_GALAXY_BLOCK = block(affinity=AFFINITY, resource_requirements=RESOURCES, log_level=default(TEXT, "INFO"))

# By kind: the group, and the schema of spec.
KINDS = {
    "Prometheus": (
        "monitoring.coreos.com",
        block(**PLACED, resources=RESOURCES, containers=CONTAINERS, podMetadata=block(labels=LABELS), replicas=NUMBER),
    ),
    "Rollout": ("argoproj.io", block(selector=FREE, workloadRef=FREE, replicas=NUMBER, template=TEMPLATE)),
    "Kafka": ("kafka.strimzi.io", block(kafka=_STRIMZI, kafkaExporter=_STRIMZI, cruiseControl=_STRIMZI)),
    "KafkaNodePool": ("kafka.strimzi.io", _STRIMZI),
    "ClusterServiceVersion": (
        "operators.coreos.com",
        block(install=block(spec=block(deployments=list_of(block(name=TEXT, spec=block(template=TEMPLATE)))))),
    ),
    "Subscription": (
        "operators.coreos.com",
        block(name=TEXT, config=block(**PLACED, affinity=AFFINITY, resources=RESOURCES, env=ENV)),
    ),
    "RabbitmqCluster": (
        "rabbitmq.com",
        block(
            affinity=AFFINITY,
            tolerations=TOLERATIONS,
            override=block(statefulSet=block(spec=block(template=TEMPLATE))),
        ),
    ),
    "Cluster": (
        "postgresql.cnpg.io",
        block(affinity=block(**PLACED, nodeAffinity=FREE, topologyKey=TEXT), resources=RESOURCES, env=ENV),
    ),
    "Elasticsearch": (
        "elasticsearch.k8s.elastic.co",
        block(nodeSets=list_of(block("name", name=TEXT, podTemplate=FREE))),
    ),
    "Tool": ("tools.example.com", block(nodeSelector=LABELS, affinity=AFFINITY, resources=_ONLY_CPU)),
    "Shop": (
        "shop.example.com",
        block(
            **PLACED,
            web=block(**PLACED, priorityClassName=TEXT, replicas=default(NUMBER, 2)),
            cache=block(
                nodeSelector=block(matchLabels=LABELS, matchExpressions=list_of(FREE)), tolerations=TOLERATIONS
            ),
            legacy=block(node_selector=TEXT, tolerations=TEXT),
            queues={"type": "object", "additionalProperties": block(scheduling=block(**PLACED))},
            crons=list_of(block(schedule=TEXT, **PLACED)),
            storage=block(nodeSelector=LABELS, size=TEXT),
        ),
    ),
    "EDA": (
        "eda.ansible.com",
        block(
            **{name: _eda_block(1) for name in ("api", "ui", "redis")},
            **{name: _eda_block(2, strategy=FREE) for name in ("worker", "default_worker", "activation_worker")},
            event_stream=_eda_block(1, database_secret=TEXT, mtls=default(FLAG, True)),
            database=_eda_block(0, database_secret=TEXT, priority_class=TEXT),
            image_pull_secrets=list_of(TEXT),
            ui_disabled=FLAG,
            idle_deployment=FLAG,
        ),
    ),
    "Galaxy": (
        "galaxy.ansible.com",
        block(
            **dict.fromkeys(("node_selector", "tolerations", "postgres_selector", "postgres_tolerations"), TEXT),
            **dict.fromkeys(("topology_spread_constraints", "postgres_configuration_secret"), TEXT),
            **dict.fromkeys(("api", "content", "worker", "web", "redis"), _GALAXY_BLOCK),
            affinity=block(node_affinity=FREE),
            idle_deployment=FLAG,
            postgres_resource_requirements=block(requests=block(cpu=TEXT, memory=default(TEXT, "2Gi")), limits=LABELS),
        ),
    ),
}

# The schema of spec in eda-server-operator 1.0.2. It keeps the fields that it does not list, such as event_stream.
EDA_1_0_2 = {
    **FREE,
    **block(
        **{name: _eda_block(1) for name in ("api", "ui", "scheduler", "redis")},
        **{name: _eda_block(2) for name in ("worker", "default_worker")},
        activation_worker=_eda_block(5),
        database=_eda_block(0, database_secret=TEXT, priority_class=TEXT),
        image_pull_secrets=list_of(TEXT),
    ),
}


def with_fields(schema, **fields):
    """Return the schema with more fields, and without those that are given as None."""
    properties = {**schema["properties"], **fields}
    return {**schema, "properties": {name: field for name, field in properties.items() if field}}


def crd(kind, spec=None):
    """Return the kind's CRD. `spec` takes the place of its usual schema."""
    group, spec, plural = KINDS[kind][0], spec or KINDS[kind][1], f"{kind.lower()}s"
    schema = block(spec=spec, status=FREE)
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [version],
        },
    }


def resource(kind, namespace="shop", **spec):
    metadata = {"name": "demo", "namespace": namespace}
    return {"apiVersion": f"{KINDS[kind][0]}/v1", "kind": kind, "metadata": metadata, "spec": spec}
