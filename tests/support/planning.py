"""Runs a planner in this process and sends its writes as the role's write task does, which is much quicker."""

from dataclasses import dataclass

from ansible_collections.podspec.core.plugins.module_utils._apply.edits import Run


@dataclass
class Planned:
    plan: dict
    warnings: list

    @property
    def actions(self):
        return {row["name"]: row["action"] for row in self.plan["rows"]}


def converge(planner, api, kube, request):
    warnings = []
    plan = planner(Run(api, warnings.append), request)
    for write in plan["writes"]:
        # The controllers' status updates move the lock, and retries are the role's job.
        if write["metadata"].pop("resourceVersion", None):
            kube.patch(write, write)
        else:
            kube.create(write)
    return Planned(plan, warnings)
