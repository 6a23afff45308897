"""Tells whether an Ansible operator runs PostgreSQL itself."""

from __future__ import annotations

from ..._cluster.errors import tolerating
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..context import Context


def has_external_database(resource: Manifest, secret_name: str | None, context: Context) -> bool:
    """Tell whether the resource uses a database that its operator does not run.

    The operators decide by the database's Secret: one that they made themselves has `type: managed`. `secret_name` is
    the Secret that the resource names, if it names one.
    """
    name, namespace = dig(resource, "metadata", "name"), dig(resource, "metadata", "namespace")
    with tolerating(403):
        data = context.data_of("Secret", namespace, secret_name or f"{name}-postgres-configuration")
        if data is None:
            return bool(secret_name)
        return data.get("type") != b"managed"
    # These credentials may not read Secrets, so go by whether the operator's StatefulSet is there.
    stateful_sets = context.items("apps/v1", "StatefulSet", namespace)
    return not any(workload["metadata"]["name"].startswith(f"{name}-postgres-") for workload in stateful_sets)
