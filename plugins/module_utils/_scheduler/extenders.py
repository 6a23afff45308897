"""Reads scheduler extenders, and translates them from a Policy's spelling to a KubeSchedulerConfiguration's."""

from __future__ import annotations

import base64
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from .._errors import PodspecError
from .values import MAX_WEIGHT, boolean, integer_in, label_key, list_of, mapping_of, text

NANOSECONDS = {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_DURATION_PART = r"([0-9]{1,19}(?:\.[0-9]{1,9})?)(ns|us|ms|s|m|h)"


def _read_timeout(value: Any, path: str) -> int:
    """Return nanoseconds, from a number of them or from a duration such as 1m30s."""
    if isinstance(value, str) and re.fullmatch(f"({_DURATION_PART})+", value):
        parts = re.findall(_DURATION_PART, value)
        value = int(sum(Decimal(number) * NANOSECONDS[unit] for number, unit in parts))
    try:
        return integer_in(0, 2**63 - 1)(value, path)
    except PodspecError:
        raise PodspecError(f"{path}: expected a duration such as 30s, or a whole number of nanoseconds") from None


def _read_url(value: Any, path: str) -> str:
    url = text(value, path)
    if not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise PodspecError(f"{path}: expected a URL that starts with http:// or https://")
    return url


def _read_encoded_pem(value: Any, path: str) -> str:
    encoded = "".join(text(value, path).split())
    with suppress(ValueError):
        if b"-----BEGIN " in base64.b64decode(encoded, validate=True):
            return encoded
    raise PodspecError(f"{path}: expected a PEM file in base64; pass the file's text through b64encode, once")


def _read_extended_resource(value: Any, path: str) -> str:
    name = label_key(value, path)
    if "/" not in name or "kubernetes.io/" in name or name.startswith("requests."):
        raise PodspecError(f"{path}: {name} is not an extended resource; use a name like example.com/gpu")
    return name


_TLS = {
    "insecure": boolean,
    **dict.fromkeys(("serverName", "certFile", "keyFile", "caFile"), text),
    **dict.fromkeys(("certData", "keyData", "caData"), _read_encoded_pem),
}
_MANAGED_RESOURCE = mapping_of({"name": _read_extended_resource, "ignoredByScheduler": boolean}, ["name"])
_EXTENDER = mapping_of(
    {
        "urlPrefix": _read_url,
        **dict.fromkeys(("apiVersion", "filterVerb", "preemptVerb", "prioritizeVerb", "bindVerb"), text),
        "weight": integer_in(0, MAX_WEIGHT),
        "enableHttps": boolean,
        "tlsConfig": mapping_of(_TLS),
        "httpTimeout": _read_timeout,
        "nodeCacheCapable": boolean,
        "managedResources": list_of(_MANAGED_RESOURCE, may_be_empty=True),
        "ignorable": boolean,
    },
    ["urlPrefix"],
)


def read_extender(value: Any, path: str) -> dict[str, Any]:
    """Return a checked extender, as a Policy spells it."""
    extender = _EXTENDER(value, path)
    # Early examples give an extender an apiVersion, which later Kubernetes versions refuse.
    extender.pop("apiVersion", None)
    if "prioritizeVerb" in extender and not extender.get("weight"):
        raise PodspecError(f"{path}.weight: an extender with a prioritizeVerb needs a weight of 1 or more")
    tls = extender.get("tlsConfig", {})
    if tls.get("insecure") and ("caFile" in tls or "caData" in tls):
        raise PodspecError(f"{path}.tlsConfig: insecure cannot be combined with a CA; remove one of them")
    return extender


def translate_extender(extender: dict[str, Any]) -> dict[str, Any]:
    """Return a Policy's extender as a KubeSchedulerConfiguration spells it."""
    translated = {"enableHTTPS" if key == "enableHttps" else key: value for key, value in extender.items()}
    if "httpTimeout" in translated:
        translated["httpTimeout"] = _duration_text(translated["httpTimeout"])
    return translated


def _duration_text(nanoseconds: int) -> str:
    """Return a duration as a whole number of the largest unit that fits, up to seconds."""
    for unit in ("s", "ms", "us"):
        if nanoseconds % NANOSECONDS[unit] == 0:
            return f"{nanoseconds // NANOSECONDS[unit]}{unit}"
    return f"{nanoseconds}ns"
