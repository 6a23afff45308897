"""Plans the undo Secret that a write needs, and refuses a write that would lose a literal or leave it readable."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._errors import PodspecError
from .._objects.reference import Manifest
from .._record.literals import Sealed, secret_names_in, undo_secret
from .._wording import abridged
from .dry_run import dry_run


def planned_undo_secret(access: ClusterAccess, sealed: Sealed, holder: Manifest) -> Manifest | None:
    """Return the undo Secret that a sealed record needs, if any. Raise if it could not be stored or read again."""
    if not sealed.secret_name:
        return None
    secret = undo_secret(sealed.secret_name, sealed.secret_data, holder)
    namespace = secret["metadata"]["namespace"]
    try:
        if not namespace:
            raise PodspecError("it has no namespace")
        dry_run(access, None, secret)
        if not access.check_mode:
            access.reader.get("Secret", namespace, sealed.secret_name)
    except PodspecError as error:
        if isinstance(error, ApiError) and error.is_transient:
            raise
        raise PodspecError(
            "the change removes the literal value of an environment variable. Undo needs that value, and it must not "
            f"stay readable on the object, so it goes into a Secret. That is not possible here: {error}. To fix: grant "
            "create, get and delete on secrets in its namespace, or first remove the variable yourself with "
            "`kubectl set env KIND/NAME VARIABLE-`, after which undo does not bring the value back"
        ) from None
    return secret


def check_literals_are_known(result: Manifest) -> None:
    """Raise if an object is about to get a reference to a literal that could not be read, in place of the literal."""
    if names := secret_names_in(result.get("spec")):
        holders = abridged(dict.fromkeys(_holders_of_references(result["spec"])), 3)
        raise PodspecError(
            f"the former value of {holders} is in the Secret {min(names)}, which is gone or may not be "
            "read. To fix: grant get on secrets, put the Secret back, or set that value yourself and run again"
        )


def _holders_of_references(value: Any, key: str = "") -> Iterator[str]:
    """Yield the variables, or else the fields, that hold a reference to an undo Secret."""
    if isinstance(value, dict):
        for own_key, child in value.items():
            yield from _holders_of_references(
                child, f"the variable {value.get('name')}" if own_key == "value" else own_key
            )
    elif isinstance(value, list):
        for child in value:
            yield from _holders_of_references(child, key)
    elif secret_names_in(value):
        yield key
