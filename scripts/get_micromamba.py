"""Installs conda-forge's micromamba in the given folder, since Debian has no conda client."""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(prefix: Path) -> None:
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=system)
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(Path(sys.argv[1])))
