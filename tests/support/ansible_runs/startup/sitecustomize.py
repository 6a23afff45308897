"""Makes the short-lived Pythons that a test runs start and end sooner.

Python caches no bytecode for a collection's files, nor for the zip file in which a module travels. So every run of
ansible-playbook, and every module, would compile the same hundreds of files again. So would Helm's
post-renderer, which runs from a new copy of the collection's code each time.
"""

import _imp
import atexit
import builtins
import gc
import hashlib
import marshal
import os
import sys

CACHE = os.environ.get("PODSPEC_TEST_BYTECODE")
_compile = builtins.compile


def compile_with_cache(source, filename, mode, flags=0, dont_inherit=False, optimize=-1, **options):
    """Do what `compile` does, but compile an imported file of Ansible or of a collection only once for each content."""
    is_import = mode == "exec" and dont_inherit and not flags and optimize == -1 and isinstance(source, bytes)
    if not is_import or not any(name in str(filename) for name in ("ansible", "podspec")):
        return _compile(source, filename, mode, flags, dont_inherit, optimize, **options)
    path = os.path.join(CACHE, f"{hashlib.sha256(source).hexdigest()}.{sys.implementation.cache_tag}")
    if os.path.exists(path):
        with open(path, "rb") as file:
            code = marshal.loads(file.read())
        _imp._fix_co_filename(code, filename)
        return code
    code = _compile(source, filename, mode, dont_inherit=True)
    draft = f"{path}.{os.getpid()}"
    with open(draft, "wb") as file:
        marshal.dump(code, file)
    os.replace(draft, path)
    return code


if CACHE and os.access(CACHE, os.W_OK):
    builtins.compile = compile_with_cache

# Imports create many objects and little garbage, and nothing needs to be collected when the process ends.
gc.set_threshold(200_000, 50, 100)
atexit.register(gc.freeze)
