"""A small Kubernetes client for the test cluster.

Tests check the collection's work with this client, so it shares no code with the collection's own client.
"""

from __future__ import annotations

import http.client
import json
import select
import ssl
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.1


class KubeError(Exception):
    """The API server's refusal of a request, with the HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class Kube:
    """A client for an API server on loopback, which several threads may use at once."""

    def __init__(self, port: int, ca_file: Path, token: str) -> None:
        self._port = port
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._token = token
        self._thread_state = threading.local()
        self._resources: dict[str, dict[str, Any]] = {}

    def request(self, method: str, path: str, body: Any = None, content_type: str = "application/json") -> Any:
        """Send a request, and return the answer: parsed if it is a JSON object, and otherwise as text."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        connection = self._take_connection()
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read().decode()
        # Each thread keeps its connection, since a TLS handshake takes longer than most requests.
        self._thread_state.connection = connection
        if response.status >= 400:
            raise KubeError(response.status, text)
        return json.loads(text) if text.startswith("{") else text

    def _take_connection(self) -> http.client.HTTPSConnection:
        """Return this thread's idle connection if it is still open, and otherwise a new one."""
        idle: http.client.HTTPSConnection | None = vars(self._thread_state).pop("connection", None)
        if idle is not None and idle.sock:
            # An idle socket becomes readable only when the server closes it.
            readable = select.select([idle.sock], [], [], 0)[0]
            if not readable:
                return idle
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls, timeout=120)

    def path(self, api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
        """Return the URL path of a kind's collection or, with `name`, of one object."""
        root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        if kind not in self._resources.get(root, {}):
            served = self.request("GET", root)["resources"]
            self._resources[root] = {entry["kind"]: entry for entry in served if "/" not in entry["name"]}
        resource = self._resources[root][kind]
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        collection = f"{root}{scope}/{resource['name']}"
        return f"{collection}/{name}" if name else collection

    def _path_of(self, manifest: dict[str, Any]) -> str:
        metadata = manifest["metadata"]
        return self.path(manifest["apiVersion"], manifest["kind"], metadata.get("namespace"), metadata["name"])

    def create(self, manifest: dict[str, Any], dry_run: bool = False) -> Any:
        """Create an object and return it as stored. An unknown field is an error."""
        path = self.path(manifest["apiVersion"], manifest["kind"], manifest["metadata"].get("namespace"))
        query = "fieldValidation=Strict&dryRun=All" if dry_run else "fieldValidation=Strict"
        return self.request("POST", f"{path}?{query}", manifest)

    def get(self, manifest: dict[str, Any]) -> Any:
        """Return the object as it is stored now."""
        return self.request("GET", self._path_of(manifest))

    def items(self, api_version: str, kind: str, namespace: str | None = None) -> list[Any]:
        """Return the objects of a kind, in one namespace or in all."""
        listed = self.request("GET", self.path(api_version, kind, namespace))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in listed]

    def patch(self, manifest: dict[str, Any], body: Any, subresource: str = "") -> Any:
        """Patch an object as another field manager, and return the result.

        A list is sent as a JSON patch, and a mapping as a merge patch.
        """
        style = "json-patch" if isinstance(body, list) else "merge-patch"
        path = f"{self._path_of(manifest)}/{subresource}".rstrip("/")
        return self.request("PATCH", f"{path}?fieldManager=someone-else", body, f"application/{style}+json")

    def delete(self, manifest: dict[str, Any]) -> None:
        """Delete an object, with no grace period."""
        self.request("DELETE", f"{self._path_of(manifest)}?gracePeriodSeconds=0")


def eventually(probe: Callable[[], T | None], what: str, timeout: float = 120) -> T:
    """Call `probe` until its answer is truthy, and return that answer. `what` names the wait in the timeout's error."""
    deadline = time.monotonic() + timeout
    pause = _FIRST_PAUSE
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return answer
