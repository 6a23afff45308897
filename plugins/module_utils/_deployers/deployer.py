"""A deployer: whatever wrote an object before, and will write it again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

_CREDENTIALS_IN_URL = re.compile(r"(?<=://)[^/@]*@")

USE_ADMISSION = "place the pods with the podspec.core.admission role"


class HelmStorage(NamedTuple):
    """Where Helm keeps the manifests of a release: in Secrets, in one of these namespaces."""

    release: str
    namespaces: Sequence[str]


class Deployer(NamedTuple):
    """What is known of an object's deployer.

    Attributes:
        name: What messages call it, such as `Argo CD Application argocd/shop`.
        fix: What to do instead of patching the object. It completes the words "To fix:".
        managers: The starts of the names under which it appears in managedFields.
        source: Its repository and path, if they can be read.
        next_write: What it calls its next write, such as `sync`.
        runs_by_itself: Why it writes again with nobody asking. This is empty if it waits for a person or a commit.
        forces: Whether its server-side apply takes fields from other managers, and is not refused for them.
        replaces: Whether it sends the whole object, so that fields which it does not mention go too.
        unwritten: JSON pointers to the fields that it leaves as they are. The empty pointer is the whole object.
        unwatched: JSON pointers to the fields whose change does not make it run by itself.
        helm_storage: Where its manifests are, if it is Helm or drives Helm.
    """

    name: str
    fix: str
    managers: Sequence[str] = ()
    source: str = ""
    next_write: str = "deploy"
    runs_by_itself: str = ""
    forces: bool = True
    replaces: bool = False
    unwritten: Sequence[str] = ()
    unwatched: Sequence[str] = ()
    helm_storage: HelmStorage | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.source})" if self.source else self.name


def source_text(url: object, **places: object) -> str:
    """Return a repository's address without its credentials, followed by those of the places that are known."""
    address = _CREDENTIALS_IN_URL.sub("", str(url or ""))
    return ", ".join(filter(None, (address, *(f"{name} {value}" for name, value in places.items() if value))))


def use_manifests(path: object = None) -> str:
    """Return the advice to write the settings into git, where `path` is the deployer's folder if that is known."""
    folder = f"`path: {path}`" if path else "the `path` of its manifests"
    return f"run podspec.core.manifests with the same settings and {folder} in a checkout, and commit the result"
