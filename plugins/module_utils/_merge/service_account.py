"""serviceAccount, the deprecated alias that the API server keeps equal to serviceAccountName."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import dig, is_workload, pod_template, with_pod_template

_NAMES = ("serviceAccountName", "serviceAccount")


def with_service_account_alias(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Carries a change to one name over to the other, which would else undo it. For pod templates or workloads."""
    if is_workload(after) and after["kind"] != "Pod":
        return with_pod_template(after, with_service_account_alias(pod_template(before), pod_template(after)))
    if after.get("kind") not in (None, "Pod"):
        return after
    changed = [name for name in _NAMES if dig(before, "spec", name) != dig(after, "spec", name)]
    if not changed or not any(dig(before, "spec", name) for name in _NAMES if name != changed[0]):
        return after
    account = next(filter(None, map(after["spec"].get, changed)), None)
    spec = {key: value for key, value in after["spec"].items() if key not in _NAMES}
    return {**after, "spec": {**spec, **dict.fromkeys(_NAMES if account else (), account)}}
