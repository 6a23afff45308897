"""Connects as kubernetes.core does, so that reads and writes reach the same cluster.

This is the only file that imports kubernetes.core's helpers.
"""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC

from .._errors import PodspecError
from .api import FIELD_MANAGER, Api, Request, Response
from .errors import ApiError
from .once import Once
from .retries import REQUEST_TIMEOUT, with_retries


def connection_argument_spec() -> dict[str, Any]:
    spec: dict[str, Any] = copy.deepcopy(AUTH_ARG_SPEC)
    spec["kubeconfig"]["no_log"] = True
    return spec


def connect(params: Mapping[str, Any], request_timeout: float = REQUEST_TIMEOUT) -> Api:
    """Return the cluster that kubernetes.core reaches with these connection options and its environment variables.

    Nothing is read or imported before the first request, so work on a snapshot needs no kubeconfig and no client.
    """
    clients = Once()

    def send(request: Request, timeout: float) -> Response:
        return _send(clients.get("client", partial(_client, params)), request, timeout)

    return Api(partial(with_retries, send, request_timeout), partial(_context_namespace, params))


def _client(params: Mapping[str, Any]) -> Any:
    # The Kubernetes client takes a second to import, which a run on a snapshot can do without.
    from ansible_collections.kubernetes.core.plugins.module_utils.k8s import client as helpers

    options = {name: params.get(name) for name in AUTH_ARG_SPEC}
    try:
        # These are get_api_client's first steps. Its last, discovery, makes requests that have no time limit.
        configuration = helpers._create_configuration(helpers._create_auth_spec(**options))
        client = helpers.kubernetes.client.ApiClient(configuration)
        for name, value in helpers._create_headers(**options).items():
            helpers._set_header(client, name, value)
    except Exception as error:  # kubernetes.core lets through whatever its libraries raise.
        raise PodspecError(
            f"cannot reach the cluster: {getattr(error, 'reason', None) or error}. Check that the kubernetes Python "
            "package is installed, and check KUBECONFIG, K8S_AUTH_* or the connection options"
        ) from error
    return client


def _context_namespace(params: Mapping[str, Any]) -> str:
    """The namespace that kubectl would use."""
    from ansible_collections.kubernetes.core.plugins.module_utils.k8s import client as helpers

    auth = helpers._create_auth_spec(**{name: params.get(name) for name in AUTH_ARG_SPEC})
    given, config = auth.get("kubeconfig"), helpers.kubernetes.config.kube_config
    try:
        loader = config._get_kube_config_loader(
            **{"config_dict" if isinstance(given, dict) else "filename": given or config.KUBE_CONFIG_DEFAULT_LOCATION},
            active_context=auth.get("context"),
        )
    except config.ConfigException:  # A connection by host and token has no kubeconfig.
        return "default"
    return loader.current_context["context"].get("namespace") or "default"


def _send(client: Any, request: Request, timeout: float) -> Response:
    from urllib3 import Retry, Timeout, exceptions

    host = client.configuration.host
    headers = {**client.default_headers, "User-Agent": FIELD_MANAGER, "Accept": request.accept}
    headers.update(
        {each["key"]: each["value"] for each in client.configuration.auth_settings().values() if each["value"]}
    )
    try:
        response = client.rest_client.pool_manager.request(
            request.method,
            f"{host}{request.path}?{urlencode(request.query)}".rstrip("?"),
            body=None if request.body is None else json.dumps(request.body),
            headers={**headers, "Content-Type": request.content_type},
            timeout=Timeout(total=timeout),
            retries=False,
        )
    except exceptions.HTTPError as error:
        problem = f"cannot reach the cluster: no answer from the API server at {host} ({error})"
        is_certificate = isinstance(error, exceptions.SSLError) and "CERTIFICATE" in str(error).upper()
        raise (PodspecError(problem) if is_certificate else ApiError(0, problem)) from None
    if not 200 <= response.status < 300:
        refusal = ApiError.from_body(response.status, response.data)
        try:
            refusal.retry_after = Retry(0).get_retry_after(response) or refusal.retry_after
        except exceptions.InvalidHeader:
            refusal.retry_after = 1
        raise refusal
    try:
        return Response(json.loads(response.data), response.headers.getlist("Warning"))
    except ValueError:
        raise ApiError(0, f"cannot reach the cluster: the answer from {host} is not JSON") from None
