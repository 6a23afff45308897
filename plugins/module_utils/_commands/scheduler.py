"""What the scheduler role does in a cluster."""

from __future__ import annotations

from typing import Any

from .._cluster.access import ClusterAccess
from .._run.host import Host


def server_version(access: ClusterAccess) -> str:
    """Return the API server's version. This is a query."""
    return access.reader.version


def read_server_version(host: Host, _options: dict[str, Any]) -> dict[str, Any]:
    """Return a task's result that holds the API server's version."""
    return {"changed": False, "version": host.query(server_version)}


def deploy_scheduler(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    """Install or remove a second scheduler. `options` holds the `definition` and the `state` for the k8s module."""
    result = host.write("kubernetes.core.k8s", {**options, "apply": True}, host.request_timeout)
    return {key: result[key] for key in ("changed", "failed", "msg") if key in result}
