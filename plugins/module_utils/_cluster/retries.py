"""When a request is worth another try, and how long to wait before it."""

from __future__ import annotations

import random
import time
from collections.abc import Callable

from .._wording import counted
from .api import Request, Response
from .errors import ApiError

# One request may take this many seconds, with all its tries and pauses.
REQUEST_TIMEOUT = 90
# A try that meets silence ends after this share of that time, so that another can follow.
SILENCE_SHARE = 1 / 3
_TRIES = 8
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 8


def pause_after(tries: int, retry_after: float = 0) -> float:
    """Return the seconds to wait before the next try, which double with each try."""
    backoff = min(_FIRST_PAUSE * 2 ** min(tries - 1, 10), _LONGEST_PAUSE)
    # The jitter keeps hosts that failed together from trying again together.
    return retry_after + backoff * random.uniform(0.5, 1)


def with_retries(send: Callable[[Request, float], Response], limit: float, request: Request) -> Response:
    """Send a read or a dry run, and repeat it after a transient failure until `limit` seconds have passed.

    urllib3's own Retry has no limit on the total time.
    """
    deadline = time.monotonic() + limit
    tries = 0
    while True:
        tries += 1
        try:
            return send(request, min(limit * SILENCE_SHARE, max(deadline - time.monotonic(), 0.1)))
        except ApiError as error:
            pause = pause_after(tries, error.retry_after)
            if not (error.is_transient and request.is_repeatable):
                raise
            if tries == _TRIES or time.monotonic() + pause >= deadline:
                raise ApiError(error.status, f"{error} (tried {counted(tries, 'time')})") from None
        time.sleep(pause)
