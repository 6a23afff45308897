"""How a module that only asks the cluster runs its job, on the task's host."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._cluster.connection import unmask_kubeconfig
from ._errors import PodspecError, Warn
from ._garbage_collection import garbage_collection_paused

# From the options, the connection's too, and what the user writes before their names, to the result.
Job = Callable[[dict[str, Any], str, Warn], dict[str, Any]]


@garbage_collection_paused()
def answer(module: Any, job: Job) -> None:
    unmask_kubeconfig(module)
    try:
        module.exit_json(**job(module.params, "", module.warn))
    except PodspecError as error:
        module.fail_json(msg=str(error))
