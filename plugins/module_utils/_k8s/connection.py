"""Connects as kubernetes.core does, so that reads and writes reach the same cluster.

This is the only file that imports kubernetes.core's helpers.
"""

from __future__ import annotations

import copy
import json
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC

from .._errors import PodspecError
from .api import Api, ApiError

_BUSY_ATTEMPTS = 6
_TIMEOUTS = (10, 120)
_CREDENTIALS = ("token", "password", "client-key-data", "auth-provider", "exec")


def connection_argument_spec() -> dict[str, Any]:
    spec: dict[str, Any] = copy.deepcopy(AUTH_ARG_SPEC)
    spec["kubeconfig"]["no_log"] = True
    return spec


def unmask_kubeconfig(module: Any) -> None:
    """Ansible blanks every word of a no_log option in the results: `v1`, `default`, the cluster's name."""
    kubeconfig = module.params.get("kubeconfig")
    module.no_log_values -= _words(kubeconfig)
    for entry in kubeconfig.get("users") or () if isinstance(kubeconfig, dict) else ():
        module.no_log_values |= _words([(entry.get("user") or {}).get(key) for key in _CREDENTIALS])


def _words(value: Any) -> set[str]:
    if isinstance(value, (dict, list)):
        return {word for item in (value.values() if isinstance(value, dict) else value) for word in _words(item)}
    return {value} if isinstance(value, str) and value else set()


def connect(params: Mapping[str, Any]) -> Api:
    """`params` may hold any of kubernetes.core's connection options; its environment variables fill in the rest."""
    # The Kubernetes client takes a second to import, which a run on a snapshot can do without.
    from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client

    try:
        client = get_api_client(**{name: params.get(name) for name in AUTH_ARG_SPEC})
    except Exception as error:  # kubernetes.core lets through whatever its libraries raise.
        raise PodspecError(
            f"cannot reach the cluster: {getattr(error, 'reason', None) or error}. Check that the kubernetes Python "
            "package is installed, and check KUBECONFIG, K8S_AUTH_* or the connection options"
        ) from error
    return Api(partial(_send, client.client))


def _send(client: Any, method: str, path: str, query: dict[str, Any], body: Any, content_type: str) -> Any:
    from kubernetes.client.rest import ApiException
    from kubernetes.dynamic.exceptions import DynamicApiError
    from urllib3.exceptions import HTTPError

    attempt = 0
    while True:
        attempt += 1
        try:
            options = {"query_params": list(query.items()), "content_type": content_type, "_request_timeout": _TIMEOUTS}
            return json.loads(client.request(method, path, body=body, serialize=False, **options).data)
        except (ApiException, DynamicApiError) as error:
            if error.status != 429 or attempt == _BUSY_ATTEMPTS:
                raise ApiError.from_body(error.status, error.body) from None
        except HTTPError as error:
            raise ApiError(0, f"no answer from the API server at {client.configuration.host}: {error}") from None
        time.sleep(0.1 * 2**attempt)
