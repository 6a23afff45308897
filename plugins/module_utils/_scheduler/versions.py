"""Reads Kubernetes and OpenShift versions, as people type them."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .._errors import PodspecError

# Kubernetes 1.23 is the first version whose scheduler cannot read a Policy.
FIRST_WITHOUT_POLICY = 23
# Before ansible-core 2.19, a template turns the unquoted numbers 1.10, 1.20, 1.30 and 1.40 into these texts.
DOUBTFUL_TEXTS = ("1.1", "1.2", "1.3", "1.4")

# Vendors add more numbers, as in 3.6.173.0.21, or a suffix, as in 1.31.2-eks-7f9249a and 1.30/stable.
_VERSION = re.compile(r"[vV]?([0-9]{1,2})\.([0-9]{1,3})(?:\.(?:([0-9]{1,4})(?:\.[0-9]+)*|[xX*]))?(?:[-+_~/ ].*)?")


class Version(NamedTuple):
    """A version number, without any vendor's suffix."""

    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"v{self.major}.{self.minor}.{self.patch}"


def kubernetes_version(value: Any) -> Version:
    """Read a Kubernetes version. A number such as 1.3 is refused, because the user may have written 1.30."""
    version = _parse(value, "kubernetes_version", "v1.34.3")
    if version.major != 1:
        raise PodspecError(
            f"kubernetes_version: {value} is not a Kubernetes release; give the server version that `kubectl version` "
            "prints, such as v1.34.3. An OpenShift 3 release goes in openshift_version"
        )
    if isinstance(value, float) and version.minor < 10:
        raise _ambiguous(value, "kubernetes_version")
    return version


def openshift_version(value: Any) -> Version:
    """Read an OpenShift 3 version. The number 3.1 is refused, because the user may have written 3.10."""
    version = _parse(value, "openshift_version", "v3.11")
    # OpenShift Origin 1.1 to 1.5 are the same as OpenShift 3.1 to 3.5.
    if version.major == 1 and 1 <= version.minor <= 5:
        return version._replace(major=3)
    if version.major != 3 or not 1 <= version.minor <= 11:
        raise PodspecError(f"openshift_version: {value} has no default lists; use a release from v3.1 to v3.11")
    if isinstance(value, float) and version.minor == 1:
        raise _ambiguous(value, "openshift_version")
    return version


def _parse(value: Any, option: str, example: str) -> Version:
    match = _VERSION.fullmatch(str(value).strip())
    if not match:
        raise PodspecError(f"{option}: {str(value)[:80]!r} is not a version; write it like {example}")
    major, minor, patch = match.groups()
    return Version(int(major), int(minor), int(patch or 0))


def _ambiguous(value: float, option: str) -> PodspecError:
    return PodspecError(
        f"{option}: the number {value} is ambiguous, because an unquoted {value}0 is read as {value} too; "
        f"quote it, or write v{value}0 or v{value}"
    )
