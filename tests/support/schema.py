"""Holds real replies against the published schemas."""

import functools
import json

import jsonschema

from support import ROOT

SCHEMAS = ROOT / "protocol/schema"


@functools.cache
def validator(name):
    return jsonschema.Draft7Validator(json.loads((SCHEMAS / f"{name}.json").read_text()))


def check_reply(method, reply):
    if method.startswith("opencl/") and reply.get("error", {}).get("code") != -32601:
        part = (
            {"error": reply["error"]["data"]} if "error" in reply else {"result": reply["result"]}
        )
        validator(method.removeprefix("opencl/")).validate(part)
