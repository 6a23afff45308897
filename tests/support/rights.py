"""An account with few rights."""

import itertools

from tests.support.host import Host

_numbers = itertools.count()


def limited_host(cluster, home, rights, verbs=("get", "list", "patch"), **options):
    """`rights` has the resources by namespace, where None is the whole cluster. The account lives in `home`."""
    kube, rbac, name = cluster.kube, "rbac.authorization.k8s.io", f"limited-{next(_numbers)}"
    kube.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "namespace": home}})
    for namespace, resources in rights.items():
        kind, head = "Role" if namespace else "ClusterRole", {"apiVersion": f"{rbac}/v1"}
        head["metadata"] = {"name": name, "namespace": namespace}
        kube.create({**head, "kind": kind, "rules": [{"apiGroups": ["*"], "resources": resources, "verbs": verbs}]})
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": home}]
        kube.create(
            {
                **head,
                "kind": f"{kind}Binding",
                "roleRef": {"apiGroup": rbac, "kind": kind, "name": name},
                "subjects": subjects,
            }
        )
    token = kube.request("POST", f"/api/v1/namespaces/{home}/serviceaccounts/{name}/token", {"spec": {}})
    return Host(cluster.write_kubeconfig(name, token["status"]["token"]), **options)
