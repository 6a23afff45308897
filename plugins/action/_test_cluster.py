from __future__ import annotations

from ansible.plugins.action import normal


class ActionModule(normal.ActionModule):
    """Without it, older cores look for a plugin named by what precedes the module's first underscore, and warn."""
