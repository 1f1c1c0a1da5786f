"""usage: conda.py PREFIX PACKAGE...: installs conda-forge's packages into a folder of their own."""

import asyncio
import sys

import rattler


async def install(prefix: str, *packages: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)


asyncio.run(install(*sys.argv[1:]))
