"""When a request is worth another try, and how long to wait before it."""

from __future__ import annotations

import random
import time
from collections.abc import Callable

from .api import Request, Response
from .errors import ApiError

# Seconds for one request, with all its tries and pauses.
REQUEST_TIMEOUT = 90
# A try that meets silence ends after this share of that time, so that another can follow.
SILENCE_SHARE = 1 / 3
_TRIES = 8
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8


def pause_after(tries: int, retry_after: float = 0) -> float:
    """Doubles with each try. The jitter keeps hosts that failed together from trying again together."""
    return retry_after + min(_FIRST_PAUSE * 2 ** min(tries - 1, 10), _LONGEST_PAUSE) * random.uniform(0.5, 1)


def with_retries(send: Callable[[Request, float], Response], limit: float, request: Request) -> Response:
    """For reads and dry runs, which are safe to repeat. urllib3's own Retry knows no limit on the total time."""
    deadline, tries = time.monotonic() + limit, 0
    while True:
        tries += 1
        try:
            return send(request, min(limit * SILENCE_SHARE, max(deadline - time.monotonic(), 0.1)))
        except ApiError as error:
            pause = pause_after(tries, error.retry_after)
            if not error.is_transient:
                raise
            if tries == _TRIES or time.monotonic() + pause >= deadline:
                raise ApiError(error.status, f"{error} (tried {tries} time{'s' * (tries > 1)})") from None
        time.sleep(pause)
