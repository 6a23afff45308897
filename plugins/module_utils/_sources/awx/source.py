"""An AWX resource, which keeps four pods' settings in fields of its own."""

from __future__ import annotations

from ..._errors import Warn
from ..._layers.settings import Settings
from ..._objects.reference import Manifest
from ..._record.annotation import read_record
from .fields import COMPONENTS
from .pods import Declaration
from .view import Resource


class AwxPods(Resource):
    def __init__(self, live: Manifest) -> None:
        super().__init__(live)
        # Entries cannot be taken out of text that someone has broken, and must not be forgotten either.
        paths = [change.path for change in read_record(live).changes]
        self.check_readable({step for path in paths for step in path[1:2] if isinstance(step, str)})

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        return self._declaration(settings, warn).apply(manifest)

    def check_stored(self, base: Manifest, sent: Manifest, stored: Manifest, settings: Settings, warn: Warn) -> None:
        if not settings.is_empty:
            declaration = self._declaration(settings, lambda _said_already: None)
            declaration.apply(base)
            declaration.check_stored(self.values(sent), self.values(stored), warn)

    def _declaration(self, settings: Settings, warn: Warn) -> Declaration:
        return Declaration(self, settings.layers, {name: settings.parts.get(name, []) for name in COMPONENTS}, warn)
