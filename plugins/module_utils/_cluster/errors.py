"""The errors that a request to the API server can end in."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .._errors import PodspecError
from .._redact import redacted_message


class ApiError(PodspecError):
    """The API server refused a request. `status` is the HTTP status, or 0 when there was no answer."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_transient(self) -> bool:
        """Whether the same request may succeed later."""
        return is_transient_status(self.status)

    @classmethod
    def from_body(cls, status: int, body: str | bytes | None, secrets: Iterable[str] = ()) -> ApiError:
        """Build the error from the Status object in a response, with the `secrets` hidden."""
        try:
            refusal = json.loads(body or "")
            retry_after = float((refusal.get("details") or {}).get("retryAfterSeconds", 0))
            return cls(status, redacted_message(refusal["message"], secrets), retry_after)
        except (ValueError, KeyError, TypeError, AttributeError):
            return cls(status, f"the API server answered with HTTP status {status}")


class NotServedError(ApiError):
    """The cluster does not know this kind in this API version."""

    def __init__(self, kind: str, api_version: str | None = None) -> None:
        version = f" in {api_version}" if api_version else ""
        super().__init__(404, f"the cluster does not serve {kind}{version}")


def is_transient_status(status: int) -> bool:
    """Return whether an HTTP status speaks of the server's state, and not of the request. 0 means no answer."""
    return status in (0, 408, 429) or status >= 500


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    """Suppress the API server's refusals that have one of these HTTP statuses."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise
