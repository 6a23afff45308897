"""Makes the preflight read the cluster that Helm writes to.

Left to themselves, the two clients choose differently. In a pod Helm prefers a kubeconfig, and the Python client the
pod's own cluster. Among several kubeconfig files, Helm takes the first current context, and the Python client the last.
Only Helm reads the HELM_KUBE* variables.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._cluster.access import ClusterAccess
from .._text import read_file
from .._yaml import load_documents

# Each option has a variable that both modules of kubernetes.core read, and one that only Helm reads.
_VARIABLES = {
    "context": ("K8S_AUTH_CONTEXT", "HELM_KUBECONTEXT"),
    "host": ("K8S_AUTH_HOST", "HELM_KUBEAPISERVER"),
    "api_key": ("K8S_AUTH_API_KEY", "HELM_KUBETOKEN"),
    "ca_cert": ("K8S_AUTH_SSL_CA_CERT", "HELM_KUBECAFILE"),
}


def helm_connection(_access: ClusterAccess, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the connection options that say what Helm takes from the host's environment. This is a query."""
    added = _from_helm_variables(options)
    if options.get("kubeconfig") or os.environ.get("K8S_AUTH_KUBECONFIG"):
        return added
    listed = (os.environ.get("KUBECONFIG") or os.path.expanduser("~/.kube/config")).split(os.pathsep)
    paths = [path for path in listed if os.path.isfile(path)]
    context = {**options, **added}.get("context") or os.environ.get("K8S_AUTH_CONTEXT") or _current_context(paths)
    # With no context to use, both clients fall back on the pod's own cluster.
    return {**added, "kubeconfig": os.pathsep.join(paths), "context": context} if paths and context else added


def _from_helm_variables(options: Mapping[str, Any]) -> dict[str, Any]:
    added: dict[str, Any] = {}
    for name, (shared_variable, helm_variable) in _VARIABLES.items():
        if not options.get(name) and not os.environ.get(shared_variable) and os.environ.get(helm_variable):
            added[name] = os.environ[helm_variable]
    if os.environ.get("HELM_KUBEASUSER"):
        added["impersonate_user"] = os.environ["HELM_KUBEASUSER"]
    if os.environ.get("HELM_KUBEASGROUPS"):
        added["impersonate_groups"] = os.environ["HELM_KUBEASGROUPS"].split(",")
    if boolean(os.environ.get("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", False), strict=False):
        added["validate_certs"] = False
    return added


def _current_context(paths: list[str]) -> str | None:
    for path in paths:
        for document in load_documents(read_file(path)):
            if isinstance(document, dict) and document.get("current-context"):
                return str(document["current-context"])
    return None
