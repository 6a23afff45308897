from __future__ import annotations

from ..plugin_utils._connected_action import ConnectedAction


class ActionModule(ConnectedAction):
    pass
