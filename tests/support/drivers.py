"""Servers on each driver that the probes must work on."""

import json
import os

from support import packages
from support.client import Client
from support.schema import check_reply

# The default is the first GPU where there is one, and otherwise PoCL.
DRIVERS = ["default", "intel"]


def environment_for(driver):
    """`driver` is one of DRIVERS, or "fpga" for Intel's FPGA emulator."""
    vendors = {"intel": packages.intel_vendors, "fpga": packages.fpga_vendors}.get(driver)
    return os.environ | ({"OCL_ICD_VENDORS": str(vendors())} if vendors else {})


def server_on(driver):
    return Client(on_reply=check_reply, env=environment_for(driver)).initialize()


def name_board(settings, agent_folder):
    """Names the target "board" in this XDG_CONFIG_HOME. Only there is the device called "basic"."""
    board = {"address": "exec:env POCL_DEVICES=basic", "folder": str(agent_folder / "board")}
    (settings / "clscope").mkdir(parents=True, exist_ok=True)
    (settings / "clscope/targets.json").write_text(json.dumps({"board": board}))
