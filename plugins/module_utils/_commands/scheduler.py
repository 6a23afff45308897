"""What the scheduler role does in a cluster."""

from __future__ import annotations

from typing import Any

from .._cluster.access import ClusterAccess
from .._run.host import Host


def server_version(access: ClusterAccess) -> str:
    return access.reader.version


def read_server_version(host: Host, _options: dict[str, Any]) -> dict[str, Any]:
    return {"changed": False, "version": host.query(server_version)}


def deploy_scheduler(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    result = host.write("kubernetes.core.k8s", {**options, "apply": True}, host.request_timeout)
    return {key: result[key] for key in ("changed", "failed", "msg") if key in result}
