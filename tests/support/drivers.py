"""Servers on each driver that the probes must work on."""

import os

from support import packages
from support.client import Client
from support.schema import check_reply

# The default is the first GPU where there is one, and otherwise PoCL.
DRIVERS = ["default", "intel"]


def server_on(driver):
    environment = dict(os.environ)
    if driver == "intel":
        environment["OCL_ICD_VENDORS"] = str(packages.intel_vendors())
    return Client(on_reply=check_reply, env=environment).initialize()
