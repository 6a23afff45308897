"""Reads and dry runs against the API server. Nothing here can change a cluster."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from .._errors import PodspecError, Warn
from .._redact import redacted_message, secrets_in

A = TypeVar("A")
R = TypeVar("R")

FIELD_MANAGER = "podspec.core"
PAGE_SIZE = 500
_LIST_ATTEMPTS = 3
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_REQUESTS_AT_ONCE = 4
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, Any]
    body: Any = None
    content_type: str = "application/json"
    accept: str = "application/json"


class Answer(NamedTuple):
    body: Any
    warnings: list[str]  # The Warning headers.


class ApiError(PodspecError):
    """The API server refused a request. `status` is the HTTP status, or 0 when there was no answer."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    @property
    def is_transient(self) -> bool:
        """It says nothing about the request, and the same one may pass later."""
        return self.status in (0, 408, 429) or self.status >= 500

    @classmethod
    def from_body(cls, status: int, body: str | bytes | None, secrets: Iterable[str] = ()) -> ApiError:
        try:
            answer = json.loads(body or "")
            retry_after = float((answer.get("details") or {}).get("retryAfterSeconds", 0))
            return cls(status, redacted_message(answer["message"], secrets), retry_after)
        except (ValueError, KeyError, TypeError, AttributeError):
            return cls(status, f"the API server answered with HTTP status {status}")


class NotServedError(ApiError):
    """The cluster does not know this kind in this API version."""


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    """Like `suppress`, for refusals with these HTTP statuses."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise


class Resource(NamedTuple):
    root: str
    plural: str
    namespaced: bool
    has_status: bool

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        return f"{self.root}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")


class Api:
    def __init__(self, send: Callable[[Request], Answer]) -> None:
        self._send = send
        self._served: dict[str, dict[str, Resource]] = {}

    def read(self, path: str, **query: Any) -> Any:
        return self._send(Request("GET", path, query)).body

    def read_as(self, accept: str, path: str, **query: Any) -> Any:
        return self._send(Request("GET", path, query, accept=accept)).body

    def resource(self, api_version: str, kind: str) -> Resource:
        if api_version not in self._served:
            root = f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"
            listed = (self._read_if_found(root) or {}).get("resources", ())
            names = {each["name"] for each in listed}
            self._served[api_version] = {
                each["kind"]: Resource(root, each["name"], each["namespaced"], f"{each['name']}/status" in names)
                for each in listed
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
        only_metadata: bool = False,
        **query: Any,
    ) -> list[Any]:
        """A consistent list, read in pages. `keep` shrinks each item as it arrives, to bound memory."""
        path = self.resource(api_version, kind).path(namespace)
        accept = _ONLY_METADATA if only_metadata else "application/json"
        found: list[Any] = []
        position: dict[str, str] = {}
        attempts = 1
        while True:
            try:
                page = self.read_as(accept, path, limit=PAGE_SIZE, **query, **position)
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

    def dry_run(self, body: dict[str, Any], create: bool = False, warn: Warn | None = None) -> dict[str, Any]:
        """The object as it would be stored after this merge patch, or after creating it.

        `warn` gets the warnings that the API server sends along.
        """
        metadata = body["metadata"]
        resource = self.resource(body["apiVersion"], body["kind"])
        path = resource.path(metadata.get("namespace"), None if create else metadata["name"])
        method, content_type = ("POST", "application/json") if create else ("PATCH", "application/merge-patch+json")
        try:
            answer = self._send(Request(method, path, {"dryRun": "All"}, body, content_type))
        except ApiError as error:
            raise ApiError(error.status, redacted_message(str(error), secrets_in(body))) from None
        for text in _WARNING.findall(", ".join(answer.warnings)):
            if warn:
                warn(redacted_message(re.sub(r"\\(.)", r"\1", text), secrets_in(body)))
        return answer.body

    def _read_if_found(self, path: str) -> dict[str, Any] | None:
        with tolerating(404):
            return self.read(path)
        return None


def at_once(function: Callable[[A], R], items: Iterable[A]) -> list[R | PodspecError]:
    """Each item's result or error, from a few requests at a time.

    Once a request has used up its retries, the items that have not started share its error: else each would wait again.
    """
    outages: list[ApiError] = []

    def attempt(item: A) -> R | PodspecError:
        try:
            return outages[0] if outages else function(item)
        except PodspecError as error:
            if isinstance(error, ApiError) and error.is_transient:
                outages.append(error)
            return error

    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(attempt, items))
