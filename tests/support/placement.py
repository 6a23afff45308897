"""Short ways to write the objects that placement depends on."""

from tools import objects

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
ARCH, GPU = "kubernetes.io/arch", "example.com/gpu"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
POOL_TAINT = {"key": "pool", "value": "dedicated", "effect": "NoSchedule"}


def thing(kind, name, namespace=None, **fields):
    """Return a manifest of any kind, with these top-level fields."""
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def node(name, labels=None, taints=None, cordoned=False, **room):
    """Return a node with 4 CPUs, unless `room` says otherwise."""
    manifest = objects.node(name, labels or {}, taints)
    manifest["spec"]["unschedulable"] = cordoned
    manifest["status"]["allocatable"].update({"cpu": "4", **room})
    return manifest


def sized(cpu, **container):
    """Return a list of one container that requests this much CPU."""
    return [{"name": "app", "image": "app:1", "resources": {"requests": {"cpu": cpu}}, **container}]


def pod(name, node_name=None, cpu="0", labels=None, owner=None, namespace="shop", **spec):
    """Return a pod. `owner` is the kind and the name of its controller."""
    manifest = thing("Pod", name, namespace, spec={"nodeName": node_name, "containers": sized(cpu), **spec})
    manifest["metadata"]["labels"] = labels
    if owner:
        manifest["metadata"]["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "controller": True}]
    return manifest


def workload(kind="Deployment", replicas=1, spec=None, name="web", namespace="shop", **pod_spec):
    """Return a workload. `spec` goes into its own spec, and other keywords into its pod spec."""
    manifest = objects.workload(kind, name, namespace, replicas=replicas, **pod_spec)
    manifest["spec"].update(spec or {})
    return manifest


def near(app, key=HOST, kind="podAffinity", **term):
    """Return a required affinity for the pods of an app."""
    return {kind: {REQUIRED: [{"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}, **term}]}}


def apart(app, key=HOST, **term):
    """Return a required anti-affinity against the pods of an app."""
    return near(app, key, "podAntiAffinity", **term)


def spread(app, key=ZONE, **options):
    """Return a list of one hard spread constraint over the pods of an app."""
    selector = {"matchLabels": {"app": app}}
    return [
        {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector, **options}
    ]


def node_terms(*terms):
    """Return a required node affinity with these terms."""
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}


def having(key, operator, *values):
    """Return a term with one expression."""
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


def claiming(name):
    """Return a list of one volume that uses this claim."""
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def bound_claim(name, zone, access="ReadWriteOnce"):
    """Return a claim and the volume in one zone that it is bound to."""
    claim = {"volumeName": f"pv-{name}", "accessModes": [access]}
    volume = {
        "nodeAffinity": {"required": {"nodeSelectorTerms": [having(ZONE, "In", zone)]}},
        "csi": {"driver": "disk"},
    }
    return [
        thing("PersistentVolumeClaim", name, "shop", spec=claim, status={"phase": "Bound"}),
        thing("PersistentVolume", f"pv-{name}", spec=volume),
    ]


def running(name, *nodes, kind="Deployment", **spec):
    """Return the pods of a workload, one on each of these nodes."""
    owner = ("ReplicaSet", f"{name}-1") if kind == "Deployment" else (kind, name)
    return [pod(f"{name}-{index}", host, labels={"app": name}, owner=owner, **spec) for index, host in enumerate(nodes)]


def findings(result):
    """Return the messages of a result's findings, by code."""
    return {finding["code"]: finding["message"] for finding in result["findings"]}


def autoscaler(minimum=1, maximum=10, metrics=None, target="web", namespace="shop", **fields):
    """Return a HorizontalPodAutoscaler for a Deployment. With no metrics it aims at 80% of the CPU request."""
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": target}
    spec = {"scaleTargetRef": reference, "minReplicas": minimum, "maxReplicas": maximum, "metrics": metrics}
    return {**thing("HorizontalPodAutoscaler", target, namespace, spec=spec, **fields), "apiVersion": "autoscaling/v2"}


def budget(namespace="shop", selector=None, **spec):
    """Return a disruption budget, which by default covers its whole namespace."""
    manifest = thing("PodDisruptionBudget", "quorum", namespace, spec={"selector": selector or {}, **spec})
    return {**manifest, "apiVersion": "policy/v1"}
