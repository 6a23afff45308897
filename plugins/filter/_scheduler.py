"""The private filters of the scheduler role."""

from __future__ import annotations

from typing import Any

from ..module_utils._scheduler.deployment import scheduler_manifests
from ..module_utils._scheduler.role import scheduler_options
from ..plugin_utils._filters import plain_filter


class FilterModule:
    """The class through which Ansible finds the filters in this file."""

    def filters(self) -> dict[str, Any]:
        """Return the filters by name."""
        return {
            "_scheduler_options": plain_filter(scheduler_options),
            "_scheduler_manifests": plain_filter(scheduler_manifests),
        }
