"""Keeps env values, command lines and Secrets' data out of everything that is shown."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

HIDDEN = "(hidden)"
# A list's entry has its name under one of these keys. The second is that of an operator's `extra_settings`.
NAMING_KEYS = ("name", "setting")

# Hiding a short value such as `1` wherever it occurs would ruin a message.
_SHORTEST_SECRET = 4
# The API server quotes a refused object as JSON or as a Go struct, and Helm may quote that text again.
_QUOTED_OBJECT = re.compile(r'Invalid value: "?[\w.\[\]*&(]*\{.*\}[\])"]*: ', re.DOTALL)
# This matches a quoted variable. Group 1 runs up to the start of its value, and group 4 is the closing quote.
_QUOTED_VARIABLE = re.compile(r"""(\b[nN]ame(\\*"|):(\\*")[^"]*",\s?\\*"?[vV]alue\2:\3).*?(?<!\\)(\3)""")
# This matches keys such as `env`, `web_extra_env`, `extraEnvVars` and `environment`, but not `envFrom` or `envoy`.
_ENV_KEY = re.compile(r"(?:^|_)(?:env|envs|env_?[vV]ars|environment)$|[a-z]Env(?:s|Vars|ironment)?$")
# Whole manifests and lists of variables also come as YAML or JSON text.
_ENV_IN_TEXT = re.compile(r"""\b(?:value|env|data|stringData)\\*["']?\s*:""")
# This matches keys such as `args`, `command`, `web_args` and `extraArgs`.
_COMMAND_KEY = re.compile(r"(?:^|_)(?:args|command)$|[a-z](?:Args|Command)$")
# In text, a command line is a list. The `args` of a scheduler's plugin are a mapping, and no secret.
_COMMAND_IN_TEXT = re.compile(r"""\b(?:args|command)\\*["']?\s*:(?:\s|\\+n)*[\[-]""")
# This matches a quoted command line, in JSON or Go. Group 1 runs up to its first word, and group 2 is the quote.
_QUOTED_COMMAND = re.compile(r"""(\b(?:[aA]rgs|[cC]ommand)\\*"?:\s?(?:\[\]string\{|\[)(\\*")).*?(?<!\\)\2(?=[\]}])""")
# The API server's refusals are told apart by these words. A command such as `kubectl create quota` must not hide them.
_WORDS_OF_REFUSALS = (
    "cannot create resource pods forbidden invalid denied failed calling webhook violates status unknown "
    "exceeded quota requested used limited must specify usage ratio less than equal limit limits requests memory"
)
_NEVER_SECRET = frozenset(_WORDS_OF_REFUSALS.split())
_PUBLIC_VARIABLE_FIELDS = ("name", "key", "setting", "valueFrom", "value_from")


def redacted_value(kind: str, path: Sequence[Any], value: Any) -> Any:
    """Return a copy of the value with its secrets hidden. The value stands at this path in an object of this kind."""
    keys = [step for step in path if isinstance(step, str)]
    if isinstance(value, list):
        return [redacted_value(kind, keys, item) for item in value]
    if isinstance(value, dict):
        is_variable = any(key in value for key in NAMING_KEYS)
        return {
            key: HIDDEN if is_variable and key == "value" else redacted_value(kind, [*keys, key], item)
            for key, item in value.items()
        }
    is_secret = _is_secret_data(kind, keys) or is_env_value(keys) or is_command_line(keys)
    return HIDDEN if is_secret or _is_text_with_secrets(value) else value


def redacted_message(text: str, secrets: Iterable[str] = ()) -> str:
    """Return a message from the API server or from Helm without the objects, variables and secrets that it quotes.

    A very short secret is hidden only where it stands beside a variable's name, or in a quoted command line.
    """
    if "may not change fields" in text:
        # When the API server refuses to update a Pod, a diff of the whole spec follows the first line.
        text = text.partition("\n")[0]
    text = _QUOTED_OBJECT.sub("Invalid value: ", text)
    text = _QUOTED_VARIABLE.sub(rf"\1{HIDDEN}\4", text)
    text = _QUOTED_COMMAND.sub(rf"\1{HIDDEN}\2", text)
    # The longest go first, because one secret may contain another.
    for secret in sorted(set(secrets) - _NEVER_SECRET, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = _without_secret(text, secret)
    return text


def secrets_in(value: Any) -> Iterator[str]:
    """Yield the env values, commands, arguments and Secrets' data from anywhere in a manifest, a patch or settings."""
    # There is no recursion here, because nothing limits the depth of a pod in a snapshot.
    unvisited = [value]
    while unvisited:
        value = unvisited.pop()
        if isinstance(value, (list, tuple)):
            unvisited += value
        elif isinstance(value, dict):
            yield from (secret for secret in _own_secrets(value) if isinstance(secret, str))
            unvisited += value.values()


def _own_secrets(mapping: dict[Any, Any]) -> Iterator[Any]:
    """Yield the secrets of a mapping that is a variable, a Secret, or something with a command line."""
    if "name" in mapping:
        yield mapping.get("value")
    if mapping.get("kind") == "Secret":
        for key in ("data", "stringData"):
            yield from (mapping.get(key) or {}).values()
    for key, value in mapping.items():
        if isinstance(value, list) and _COMMAND_KEY.search(str(key)):
            yield from value


def _is_secret_data(kind: str, keys: list[str]) -> bool:
    # A Secret's annotations count as its data, because kubectl and other tools keep a copy of the data there.
    return kind == "Secret" and keys[:2] != ["metadata", "labels"] and keys != ["type"]


def is_env_value(keys: Sequence[str]) -> bool:
    """Return whether these keys lead to the value of an environment variable, in any operator's spelling."""
    for index, key in enumerate(keys):
        if _ENV_KEY.search(key):
            is_public_field = index + 1 < len(keys) and keys[index + 1] in _PUBLIC_VARIABLE_FIELDS
            return not is_public_field and not _is_label(keys)
    return False


def is_command_line(keys: Sequence[str]) -> bool:
    """Return whether these keys lead into a command or its arguments, in any operator's spelling."""
    return any(map(_COMMAND_KEY.search, keys)) and not _is_label(keys)


def _is_text_with_secrets(value: Any) -> bool:
    return isinstance(value, str) and bool(_ENV_IN_TEXT.search(value) or _COMMAND_IN_TEXT.search(value))


def _is_label(keys: Sequence[str]) -> bool:
    """Return whether these keys lead to a label or an annotation, where `env: production` is no secret."""
    return any(key.lower().endswith(("labels", "selector", "annotations")) for key in keys[:-1])


def _without_secret(text: str, secret: str) -> str:
    """Hide the secret wherever it stands as a whole word, whether escaped as in JSON or not."""
    for spelling in (json.dumps(secret, ensure_ascii=False)[1:-1], secret):
        if spelling in text:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", HIDDEN, text)
    return text
