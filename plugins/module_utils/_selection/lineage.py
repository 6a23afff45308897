"""Who owns what, by ownerReferences."""

from __future__ import annotations

from .._cluster.kinds import WORKLOAD_KINDS
from .._cluster.ownership import Ownership
from .._objects.reference import Manifest
from .._objects.status import is_finished
from .inventory import Inventory, Scope


class Lineage:
    """Within one scope. Owners come from one list for each kind."""

    def __init__(self, inventory: Inventory, scope: Scope) -> None:
        self._inventory, self._scope = inventory, scope
        self.owners = Ownership(inventory.reader, scope.is_wide).owners_of

    def pods(self) -> list[Manifest] | None:
        """Those that have not finished, in brief. None if no namespace lets them be listed."""
        found, forbidden = self._inventory.listing(WORKLOAD_KINDS["Pod"], self._scope, is_brief=True)
        unfinished = [pod for pod in found if not is_finished(pod)]
        return None if forbidden and not found else unfinished
