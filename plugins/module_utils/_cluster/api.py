"""Reads and dry runs against a live API server. Only `send`, which a drain uses, can change a cluster."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .._errors import Warn
from .._objects.reference import Manifest
from .._objects.status import UNFINISHED_PODS
from .._redact import redacted_message, secrets_in
from .._schema.shapes import Shape
from .discovery import Discovery
from .errors import ApiError, NotServedError, tolerating
from .kinds import ServedKind
from .schemas import Schemas
from .views import View

FIELD_MANAGER = "podspec.core"
PAGE_SIZE = 500
_LIST_ATTEMPTS = 3
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_WARNING_HEADER = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


class Request(NamedTuple):
    """One HTTP request to the API server."""

    method: str
    path: str
    query: dict[str, Any]
    body: Any = None
    content_type: str = "application/json"
    accept: str = "application/json"
    # After a transient failure the request is sent again. Otherwise its caller looks at the cluster first.
    is_repeatable: bool = True


class Response(NamedTuple):
    """The API server's answer to a request that it accepted."""

    body: Any
    warning_headers: list[str]


class Api:
    """A live cluster, as the source behind a `ClusterReader`. It remembers kinds and schemas, but never objects."""

    why_unread = "may not be listed by this account"

    def __init__(self, send: Callable[[Request], Response], default_namespace: Callable[[], str]) -> None:
        self._send = send
        self._default_namespace = default_namespace
        self._discovery = Discovery(self)
        self._schemas = Schemas(self)

    def fresh(self) -> Api:
        """Return the same connection with no memory of kinds and schemas, since a CRD may have come meanwhile."""
        return Api(self._send, self._default_namespace)

    def read(self, path: str, **query: Any) -> Any:
        """Return the JSON at a URL path."""
        return self._send(Request("GET", path, query)).body

    def read_as(self, accept: str, path: str, **query: Any) -> Any:
        """Return the JSON at a URL path, in the representation that the Accept header asks for."""
        return self._send(Request("GET", path, query, accept=accept)).body

    def send(self, request: Request) -> None:
        """Send any request, and raise ApiError if it is refused."""
        self._send(request)

    def version(self) -> str:
        """Return the API server's version, such as v1.34.3-gke.1."""
        return self.read("/version").get("gitVersion", "")

    def default_namespace(self) -> str:
        """Return the namespace that kubectl would use with this connection."""
        return self._default_namespace()

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds that can be listed and patched, each in the version that its group prefers."""
        return self._discovery.all_kinds()

    def kind_in_version(self, api_version: str, kind: str) -> ServedKind | None:
        """Return the kind as it is served in exactly this API version, or None."""
        return self._discovery.in_version(api_version, kind)

    def schema(self, api_version: str, kind: str) -> Shape | None:
        """Return the schema that the cluster publishes for a kind, or None."""
        return self._schemas.of(api_version, kind)

    def get(self, kind: ServedKind, namespace: str | None, name: str) -> Manifest | None:
        """Return one object, or None if it does not exist."""
        with tolerating(404):
            return self.read(kind.path(namespace, name))
        return None

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> list[tuple[str | None, Any]] | None:
        """Return what the view keeps of every object, each with its namespace. None means that listing is forbidden."""
        attempts = 0
        while True:
            attempts += 1
            try:
                return [
                    (manifest["metadata"].get("namespace"), view.keep(manifest) if view.keep else manifest)
                    for manifest in self._in_pages(kind, namespace, view)
                ]
            except ApiError as error:
                if error.status in (403, 404):
                    return None if error.status == 403 else []
                # With 410 the list has expired between pages. Going on would mix two moments in time.
                if error.status != 410 or attempts == _LIST_ATTEMPTS:
                    raise

    def dry_run(self, body: Manifest, create: bool = False, warn: Warn | None = None) -> Manifest:
        """Return the object as it would be stored after this merge patch, or after creating it.

        `warn` gets the warnings that the API server sends along.
        """
        metadata = body["metadata"]
        kind = self.kind_in_version(body["apiVersion"], body["kind"])
        if kind is None:
            raise NotServedError(body["kind"], body["apiVersion"])
        path = kind.path(metadata.get("namespace"), None if create else metadata["name"])
        method, content_type = ("POST", "application/json") if create else ("PATCH", "application/merge-patch+json")
        try:
            response = self._send(Request(method, path, {"dryRun": "All"}, body, content_type))
        except ApiError as error:
            raise ApiError(error.status, redacted_message(str(error), secrets_in(body))) from None
        if warn:
            for quoted in _WARNING_HEADER.findall(", ".join(response.warning_headers)):
                warn(redacted_message(re.sub(r"\\(.)", r"\1", quoted), secrets_in(body)))
        return response.body

    def _in_pages(self, kind: ServedKind, namespace: str | None, view: View) -> Iterator[Manifest]:
        accept = _ONLY_METADATA if view.only_metadata else "application/json"
        query: dict[str, Any] = {"limit": PAGE_SIZE}
        if str(kind) == "Pod" and not view.with_finished_pods:
            query["fieldSelector"] = UNFINISHED_PODS
        while True:
            page = self.read_as(accept, kind.path(namespace), **query)
            for manifest in page.get("items") or ():
                manifest.update(apiVersion=kind.api_version, kind=kind.kind)
                yield manifest
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return
