"""Keeps `serviceAccountName` and its deprecated alias `serviceAccount` equal, as the API server does."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import dig, is_workload, pod_template, with_pod_template

_KEYS = ("serviceAccountName", "serviceAccount")


def with_service_account_alias(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Return `after` with a change to one of the two keys carried over to the other.

    Otherwise the API server would restore the changed key from the other. Both values are pod templates or workloads.
    """
    if is_workload(after) and after["kind"] != "Pod":
        return with_pod_template(after, with_service_account_alias(pod_template(before), pod_template(after)))
    if after.get("kind") not in (None, "Pod"):
        return after
    changed_keys = [key for key in _KEYS if dig(before, "spec", key) != dig(after, "spec", key)]
    if not changed_keys:
        return after
    other_key = "serviceAccount" if changed_keys[0] == "serviceAccountName" else "serviceAccountName"
    if not dig(before, "spec", other_key):
        return after
    new_accounts = [after["spec"][key] for key in changed_keys if after["spec"].get(key)]
    spec = {key: value for key, value in after["spec"].items() if key not in _KEYS}
    if new_accounts:
        spec.update(dict.fromkeys(_KEYS, new_accounts[0]))
    return {**after, "spec": spec}
