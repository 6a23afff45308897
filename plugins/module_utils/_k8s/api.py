"""Reads and dry runs against the API server. Nothing here can change a cluster."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from .._errors import PodspecError
from .._redact import redacted_message

PAGE_SIZE = 500
_LIST_ATTEMPTS = 3

# send(method, path, query, body, content_type) gives the decoded answer or raises ApiError.
Send = Callable[[str, str, "dict[str, Any]", Any, str], Any]


class ApiError(PodspecError):
    """The API server refused a request. `status` is the HTTP status, or 0 when there was no answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @classmethod
    def from_body(cls, status: int, body: str | bytes | None) -> ApiError:
        try:
            return cls(status, redacted_message(json.loads(body or "")["message"]))
        except (ValueError, KeyError, TypeError):
            return cls(status, f"the API server answered with HTTP status {status}")


class NotServedError(ApiError):
    """The cluster does not know this kind in this API version."""


class Resource(NamedTuple):
    root: str
    plural: str
    namespaced: bool

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        return f"{self.root}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")


class Api:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._served: dict[str, dict[str, Resource]] = {}

    def read(self, path: str, **query: Any) -> Any:
        return self._send("GET", path, query, None, "application/json")

    def resource(self, api_version: str, kind: str) -> Resource:
        if api_version not in self._served:
            root = f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"
            self._served[api_version] = {
                each["kind"]: Resource(root, each["name"], each["namespaced"])
                for each in (self._read_if_found(root) or {}).get("resources", ())
                if "/" not in each["name"]
            }
        if kind not in self._served[api_version]:
            raise NotServedError(404, f"the cluster does not serve {kind} in {api_version}")
        return self._served[api_version][kind]

    def get(self, api_version: str, kind: str, namespace: str | None, name: str) -> dict[str, Any] | None:
        return self._read_if_found(self.resource(api_version, kind).path(namespace, name))

    def items(
        self,
        api_version: str,
        kind: str,
        namespace: str | None = None,
        keep: Callable[[dict[str, Any]], Any] | None = None,
        **query: Any,
    ) -> list[Any]:
        """A consistent list, read in pages. `keep` shrinks each item as it arrives, to bound memory."""
        path = self.resource(api_version, kind).path(namespace)
        found: list[Any] = []
        position: dict[str, str] = {}
        attempts = 1
        while True:
            try:
                page = self.read(path, limit=PAGE_SIZE, **query, **position)
            except ApiError as error:
                if error.status != 410 or attempts == _LIST_ATTEMPTS:
                    raise
                # The list expired between pages. Going on would mix two moments in time.
                found, position, attempts = [], {}, attempts + 1
                continue
            for item in page.get("items") or ():
                item.update(apiVersion=api_version, kind=kind)
                found.append(keep(item) if keep else item)
            if not page["metadata"].get("continue"):
                return found
            position = {"continue": page["metadata"]["continue"]}

    def dry_run(self, body: dict[str, Any], create: bool = False) -> dict[str, Any]:
        """The object as it would be stored after this merge patch, or after creating it."""
        metadata = body["metadata"]
        resource = self.resource(body["apiVersion"], body["kind"])
        path = resource.path(metadata.get("namespace"), None if create else metadata["name"])
        method, content_type = ("POST", "application/json") if create else ("PATCH", "application/merge-patch+json")
        stored: dict[str, Any] = self._send(method, path, {"dryRun": "All"}, body, content_type)
        return stored

    def _read_if_found(self, path: str) -> dict[str, Any] | None:
        try:
            found: dict[str, Any] = self.read(path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise
        return found
