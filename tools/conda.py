"""Installs packages from conda-forge, as a process of its own: python -m tools.conda PREFIX CACHE SPEC..."""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, specs: list[str]) -> None:
    """Install the packages that match `specs`, with their dependencies, into `prefix`."""
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=sys.stdout.isatty())


if __name__ == "__main__":
    prefix, cache, *specs = sys.argv[1:]
    asyncio.run(install(Path(prefix), Path(cache), specs))
    # rattler's threads cannot be stopped, and now and then they crash an interpreter that is shutting down.
    os._exit(0)
