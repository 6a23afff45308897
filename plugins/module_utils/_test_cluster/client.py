"""A small client for the test cluster. Tests check the collection with it, so it shares none of its code."""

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
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class Kube:
    def __init__(self, port: int, ca_file: Path, token: str) -> None:
        self._port = port
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._token = token
        self._threads = threading.local()
        self._resources: dict[str, dict[str, Any]] = {}

    def request(self, method: str, path: str, body: Any = None, content_type: str = "application/json") -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        # Each thread keeps its connection, since a TLS handshake takes longer than most requests.
        connection = vars(self._threads).pop("connection", None)
        if connection is None or not connection.sock or select.select([connection.sock], [], [], 0)[0]:
            connection = http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls, timeout=120)
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read().decode()
        self._threads.connection = connection
        if response.status >= 400:
            raise KubeError(response.status, text)
        return json.loads(text) if text.startswith("{") else text

    def path(self, api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
        root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        if kind not in self._resources.get(root, {}):
            served = self.request("GET", root)["resources"]
            self._resources[root] = {each["kind"]: each for each in served if "/" not in each["name"]}
        resource = self._resources[root][kind]
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}" + (f"/{name}" if name else "")

    def _path_of(self, manifest: dict[str, Any]) -> str:
        metadata = manifest["metadata"]
        return self.path(manifest["apiVersion"], manifest["kind"], metadata.get("namespace"), metadata["name"])

    def create(self, manifest: dict[str, Any], dry_run: bool = False) -> Any:
        path = self.path(manifest["apiVersion"], manifest["kind"], manifest["metadata"].get("namespace"))
        return self.request("POST", f"{path}?fieldValidation=Strict{'&dryRun=All' if dry_run else ''}", manifest)

    def get(self, manifest: dict[str, Any]) -> Any:
        """The object as it is stored now."""
        return self.request("GET", self._path_of(manifest))

    def items(self, api_version: str, kind: str, namespace: str | None = None) -> list[Any]:
        found = self.request("GET", self.path(api_version, kind, namespace))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in found]

    def patch(self, manifest: dict[str, Any], body: Any, subresource: str = "") -> Any:
        """Sends a list as a JSON patch and a mapping as a merge patch."""
        style = "json-patch" if isinstance(body, list) else "merge-patch"
        path = f"{self._path_of(manifest)}/{subresource}".rstrip("/")
        return self.request("PATCH", f"{path}?fieldManager=someone-else", body, f"application/{style}+json")

    def delete(self, manifest: dict[str, Any]) -> None:
        self.request("DELETE", f"{self._path_of(manifest)}?gracePeriodSeconds=0")


def eventually(probe: Callable[[], T | None], what: str, timeout: float = 120) -> T:
    """The first truthy answer of `probe`."""
    deadline = time.monotonic() + timeout
    pause = _FIRST_PAUSE
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return answer
