"""Connects as kubernetes.core does, so that reads and writes reach the same cluster.

This is the only file that uses the helpers of kubernetes.core and of the Kubernetes client.
tests/action/test_upstream.py fails when either changes them.
"""

from __future__ import annotations

import copy
import json
import math
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC

from .._errors import PodspecError
from .api import FIELD_MANAGER, Api, Request, Response
from .concurrency import REQUESTS_AT_ONCE
from .errors import ApiError
from .retries import REQUEST_TIMEOUT, with_retries

# Starting a client takes about a second, so one more pays off only with this many seconds of waiting to do.
_SECONDS_FOR_A_CLIENT = 2


def connection_argument_spec() -> dict[str, Any]:
    """Return kubernetes.core's connection options as an argument spec."""
    spec: dict[str, Any] = copy.deepcopy(AUTH_ARG_SPEC)
    spec["kubeconfig"]["no_log"] = True
    return spec


def connect(options: Mapping[str, Any], request_timeout: float = REQUEST_TIMEOUT) -> Api:
    """Return the cluster that a new `Connection` with these options reaches."""
    return Connection(options).api(request_timeout)


# kubernetes.core loads a kubeconfig into the client library's one default configuration, and then copies that.
_MAKING_A_CLIENT = Lock()


class Connection:
    """The way to the cluster that kubernetes.core reaches with some connection options and its environment variables.

    Nothing is read or imported before the first request, so work on a snapshot needs no kubeconfig and no client.
    """

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = {name: options.get(name) for name in AUTH_ARG_SPEC}
        self._client: Any = None
        self._shortest_round_trip = math.inf

    def api(self, request_timeout: float) -> Api:
        """Return the cluster, with this many seconds for each request and its retries."""
        return Api(partial(with_retries, self._send, request_timeout), self._default_namespace)

    def clients_worth_starting(self, requests: int, most: int) -> int:
        """Return among how many new clients these requests should be shared, judging by the requests so far."""
        if self._shortest_round_trip == math.inf:
            return 1
        return max(1, min(most, int(requests * self._shortest_round_trip / _SECONDS_FOR_A_CLIENT)))

    def _send(self, request: Request, timeout: float) -> Response:
        client = self._current_client()
        started = time.monotonic()
        try:
            response = _send(client, request, timeout)
        except ApiError as error:
            if error.status != 401:
                raise
            # The token in a kubeconfig's tokenFile may have rotated since the client read it.
            return _send(self._current_client(refused=client), request, timeout)
        self._shortest_round_trip = min(self._shortest_round_trip, time.monotonic() - started)
        return response

    def _current_client(self, refused: Any = None) -> Any:
        """Return the client. A new one replaces `refused`, unless another thread has done that already."""
        with _MAKING_A_CLIENT:
            if self._client is None or self._client is refused:
                self._client = _new_client(self._options)
            return self._client

    def _default_namespace(self) -> str:
        """Return the namespace that kubectl would use: the context's, or else that of the pod in which this runs."""
        auth = _helpers()._create_auth_spec(**self._options)
        pod_namespace = _pod_namespace()
        # In a pod, kubernetes.core reads a kubeconfig only if its own options ask for that.
        if pod_namespace and not (auth.get("kubeconfig") or auth.get("context")):
            return pod_namespace
        return _context_namespace(auth.get("kubeconfig"), auth.get("context")) or pod_namespace or "default"


def _helpers() -> Any:
    """Import kubernetes.core's client, which takes a second."""
    from ansible_collections.kubernetes.core.plugins.module_utils.k8s import client

    return client


def _new_client(options: Mapping[str, Any]) -> Any:
    helpers = _helpers()
    try:
        # These are get_api_client's first steps. Its last, discovery, makes requests that have no time limit.
        configuration = helpers._create_configuration(helpers._create_auth_spec(**options))
        configuration.connection_pool_maxsize = REQUESTS_AT_ONCE
        client = helpers.kubernetes.client.ApiClient(configuration)
        for name, value in helpers._create_headers(**options).items():
            helpers._set_header(client, name, value)
    except Exception as error:  # kubernetes.core lets through whatever its libraries raise.
        raise PodspecError(
            f"cannot reach the cluster: {getattr(error, 'reason', None) or error}. Check that the kubernetes Python "
            "package is installed, and check KUBECONFIG, K8S_AUTH_* or the connection options"
        ) from error
    return client


def _context_namespace(kubeconfig: Any, context: str | None) -> str | None:
    config = _helpers().kubernetes.config.kube_config
    if not isinstance(kubeconfig, dict):
        kubeconfig = config.KubeConfigMerger(kubeconfig or config.KUBE_CONFIG_DEFAULT_LOCATION).config
    # A connection by host and token needs no kubeconfig.
    with suppress(config.ConfigException):
        if kubeconfig is not None:
            return config.KubeConfigLoader(kubeconfig, context).current_context["context"].get("namespace")
    return None


def _pod_namespace() -> str | None:
    """Return the namespace of the pod in which this runs, or None outside a pod."""
    token = Path(_helpers().kubernetes.config.incluster_config.SERVICE_TOKEN_FILENAME)
    if not (os.environ.get("KUBERNETES_SERVICE_HOST") and os.environ.get("KUBERNETES_SERVICE_PORT")):
        return None
    if not os.path.isfile(token):
        return None
    with suppress(OSError):
        return os.environ.get("POD_NAMESPACE") or token.with_name("namespace").read_text(encoding="utf-8").strip()
    return "default"


def _headers(client: Any, request: Request) -> dict[str, str]:
    headers = {**client.default_headers, "User-Agent": FIELD_MANAGER, "Accept": request.accept}
    for credential in client.configuration.auth_settings().values():
        if not credential["value"]:
            continue
        # Python's own error would quote the token, here and in every write through kubernetes.core.
        if not (credential["value"].isascii() and credential["value"].isprintable()):
            raise PodspecError(
                "the token holds a line break or another character that cannot be sent; remove it from api_key, "
                "K8S_AUTH_API_KEY, or the kubeconfig's token or tokenFile"
            )
        headers[credential["key"]] = credential["value"]
    return {**headers, "Content-Type": request.content_type}


def _send(client: Any, request: Request, timeout: float) -> Response:
    from urllib3 import Timeout, exceptions

    host = client.configuration.host
    try:
        response = client.rest_client.pool_manager.request(
            request.method,
            f"{host}{request.path}?{urlencode(request.query)}".rstrip("?"),
            body=None if request.body is None else json.dumps(request.body),
            headers=_headers(client, request),
            timeout=Timeout(total=timeout),
            retries=False,
        )
    except exceptions.HTTPError as error:
        problem = f"cannot reach the cluster: no answer from the API server at {host} ({error})"
        # No retry can fix a certificate.
        if isinstance(error, exceptions.SSLError) and "CERTIFICATE" in str(error).upper():
            raise PodspecError(problem) from None
        raise ApiError(0, problem) from None
    if not 200 <= response.status < 300:
        raise _refusal(response)
    try:
        return Response(json.loads(response.data), response.headers.getlist("Warning"))
    except ValueError:
        raise ApiError(0, f"cannot reach the cluster: the answer from {host} is not JSON") from None


def _refusal(response: Any) -> ApiError:
    from urllib3 import Retry, exceptions

    refusal = ApiError.from_body(response.status, response.data)
    try:
        refusal.retry_after = Retry(0).get_retry_after(response) or refusal.retry_after
    except exceptions.InvalidHeader:
        refusal.retry_after = 1
    return refusal
