"""Lets the playbooks of one test session share the modules that Ansible has packaged.

To package a module, Ansible parses every file that the module imports. It keeps the result only until the run ends.
"""

import hashlib
import os
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    """Links the run's own cache of packaged modules to the session's."""

    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "share_packaged_modules"

    def v2_playbook_on_start(self, playbook):
        # The cache knows a module only by its name, so each copy of the collection needs a cache of its own.
        copy_id = hashlib.sha256(repr(constants.COLLECTIONS_PATHS).encode()).hexdigest()
        shared_cache = Path(os.environ["PODSPEC_TEST_PACKAGED_MODULES"], copy_id)
        shared_cache.mkdir(exist_ok=True)
        own_cache = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")
        if not own_cache.exists():
            own_cache.symlink_to(shared_cache)
