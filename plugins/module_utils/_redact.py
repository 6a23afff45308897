"""Keeps env values and Secrets' data out of everything that is shown."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

HIDDEN = "(hidden)"
_SHORTEST_SECRET = 4
# The API server quotes a refused object as JSON or as a Go struct, and Helm may quote that again.
_QUOTED_OBJECT = re.compile(r'Invalid value: "?[\w.\[\]*&(]*\{.*\}[\])"]*: ', re.DOTALL)
_QUOTED_VARIABLE = re.compile(r"""(\b[nN]ame(\\*"|):(\\*")[^"]*",\s?\\*"?[vV]alue\2:\3).*?(?<!\\)(\3)""")
# `env`, `web_extra_env`, `extraEnvVars`, `environment`; not `envFrom` or `envoy`.
_ENV_KEY = re.compile(r"(?:^|_)(?:env|envs|env_?[vV]ars|environment)$|[a-z]Env(?:s|Vars|ironment)?$")
_ENV_IN_TEXT = re.compile(r"""\b(?:value|env|data|stringData)\\*["']?\s*:""")
_NOT_SECRET = ("name", "key", "setting", "valueFrom", "value_from")


def redacted_value(kind: str, path: Sequence[Any], value: Any) -> Any:
    """A copy of the value that stands at this path in an object of this kind."""
    keys = [step for step in path if isinstance(step, str)]
    if isinstance(value, list):
        return [redacted_value(kind, keys, item) for item in value]
    if isinstance(value, dict):
        is_variable = "value" in value and value.keys() & {"name", "setting"}
        return {
            key: HIDDEN if is_variable and key == "value" else redacted_value(kind, [*keys, key], item)
            for key, item in value.items()
        }
    if kind == "Secret" and keys[:2] != ["metadata", "labels"] and keys != ["type"]:
        return HIDDEN  # Its annotations too: kubectl and others keep a copy of the data there.
    below_env = next((keys[at + 1 :] for at, key in enumerate(keys) if _ENV_KEY.search(key)), None)
    if below_env is not None and not _is_pod_metadata(keys) and not (below_env and below_env[0] in _NOT_SECRET):
        return HIDDEN
    # Whole manifests and lists of variables also come as YAML or JSON text.
    return HIDDEN if isinstance(value, str) and _ENV_IN_TEXT.search(value) else value


def _is_pod_metadata(keys: list[str]) -> bool:
    """Where `env` is a label, as in `env: production`."""
    return any(key.lower().endswith(("labels", "selector", "annotations")) for key in keys[:-1])


def redacted_message(text: str, secrets: Iterable[str] = ()) -> str:
    """Blanking a short value such as `1` wherever it stands would ruin the message, so those go only beside a name."""
    if "may not change fields" in text:  # For a Pod, a diff of its spec follows the first line.
        text = text.partition("\n")[0]
    text = _QUOTED_VARIABLE.sub(rf"\1{HIDDEN}\4", _QUOTED_OBJECT.sub("Invalid value: ", text))
    for secret in sorted(secrets, key=len, reverse=True):
        for spelling in (json.dumps(secret, ensure_ascii=False)[1:-1], secret):
            if len(secret) >= _SHORTEST_SECRET and spelling in text:
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", HIDDEN, text)
    return text


def secrets_in(value: Any) -> Iterator[str]:
    """The env values and the Secret's data anywhere in a manifest, a patch or settings."""
    if isinstance(value, dict):
        if "name" in value and isinstance(value.get("value"), str):
            yield value["value"]
        if value.get("kind") == "Secret":
            yield from (
                each
                for key in ("data", "stringData")
                for each in (value.get(key) or {}).values()
                if isinstance(each, str)
            )
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else ():
        yield from secrets_in(item)
