"""The deployers that are known by a mark alone, and whose own objects are not read."""

from __future__ import annotations

from collections.abc import Callable

from .._cluster.reader import ClusterReader
from .._objects.reference import Manifest
from .deployer import USE_ADMISSION, Deployer, use_manifests
from .markers import annotation, entries_of_managers, label

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

_TERRAFORM_MANAGERS = ("Terraform", "HashiCorp", "terraform-provider-")
_WRANGLER_OWNER = "objectset.rio.cattle.io/owner-gvk"
# The first deployer whose mark an object bears is the one. Some of them use Helm or kubectl, and leave those marks too.
_BY_MARK: tuple[tuple[Callable[[Manifest], object], Deployer], ...] = (
    (
        lambda live: label(live, "addonmanager.kubernetes.io/mode") == "Reconcile",
        Deployer(
            "The cluster's add-on manager",
            f"configure the add-on through your provider, or {USE_ADMISSION}",
            ("kubectl-client-side-apply", "kube-addon-manager"),
            next_write="reconciliation",
            runs_by_itself="its mode is Reconcile",
        ),
    ),
    (
        lambda live: label(live, "addonmanager.kubernetes.io/mode") == "EnsureExists",
        Deployer("The cluster's add-on manager", USE_ADMISSION, unwritten=[""]),
    ),
    (
        lambda live: any(entry["manager"] == "eks" for entry in entries_of_managers(live, "eks")),
        Deployer("An EKS add-on", "set this in the add-on's configuration values", ("eks",), next_write="update"),
    ),
    (
        lambda live: "k3s.cattle.io" in annotation(live, _WRANGLER_OWNER),
        Deployer("k3s or RKE2", f"change its manifest on the servers, or {USE_ADMISSION}", ("deploy@",), "", "restart"),
    ),
    (
        lambda live: annotation(live, "objectset.rio.cattle.io/id"),
        Deployer("Rancher Fleet", use_manifests(), ("fleet",)),
    ),
    (lambda live: label(live, "kapp.k14s.io/app"), Deployer("kapp", use_manifests(), ("kapp",))),
    (
        lambda live: entries_of_managers(live, *_TERRAFORM_MANAGERS),
        Deployer("Terraform", "set this in the Terraform configuration", _TERRAFORM_MANAGERS, next_write="apply"),
    ),
    (
        lambda live: entries_of_managers(live, "pulumi-kubernetes"),
        Deployer("Pulumi", "set this in the Pulumi program", ("pulumi-kubernetes",), next_write="update"),
    ),
)


def marked_deployer(live: Manifest, _reader: ClusterReader) -> Deployer | None:
    """Return the first deployer of the table whose mark the object bears, or None."""
    return next((deployer for has_mark, deployer in _BY_MARK if has_mark(live)), None)


def plain_apply(live: Manifest, _reader: ClusterReader) -> Deployer | None:
    """Return whoever has applied the object, on the server or on the client, or None if nobody has."""
    fix = f"{use_manifests()}, or give the manifest to podspec.core.apply as a `definition`"
    appliers = [entry for entry in entries_of_managers(live, "") if entry.get("operation") == "Apply"]
    # Some controllers apply only a label or the replicas, and are no deployers.
    if with_spec := [entry for entry in appliers if set(entry.get("fieldsV1", {}).get("f:spec", ())) - {"f:replicas"}]:
        manager = max(with_spec, key=lambda entry: len(str(entry["fieldsV1"])))["manager"]
        return Deployer(f"Server-side apply by {manager}", fix, (manager,), next_write="run", forces=False)
    if annotation(live, LAST_APPLIED):
        return Deployer("kubectl apply", fix, ("kubectl-client-side-apply",), next_write="run")
    return None
