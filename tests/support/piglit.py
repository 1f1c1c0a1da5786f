"""Turns piglit's program tests into launches, and judges outputs as piglit does."""

import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support import packages

DTYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip
ARGUMENT = re.compile(r"(\d+)\s+(buffer\s+|image\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*)")


def files():
    roots = [packages.piglit() / folder for folder in ("tests/cl", "generated_tests/cl")]
    found = (path for root in roots for path in root.rglob("*"))
    return sorted(path for path in found if path.suffix in (".cl", ".program_test"))


def number(word, dtype):
    if dtype.kind != "f":
        return np.array(int(word, 16 if "x" in word.lower() else 10) % 2**64, "u8").astype(dtype)
    with np.errstate(over="ignore"):
        return dtype.type(float.fromhex(word) if "x" in word.lower() else float(word))


class Argument:
    def __init__(self, text):
        index, kind, scalar, width, count, rest = ARGUMENT.fullmatch(text).groups()
        self.index = int(index)
        self.options = dict(re.findall(r"(tolerance|image_\w+|\w+_mode|\w+_coords)\s+(\S+)", rest))
        self.in_ulp = "ulp" in rest.split()
        if scalar == "sampler":
            return
        self.is_image = (kind or "").startswith("image")
        self.width = int(width or 1)
        words = re.split(r"tolerance|image_", rest)[0].split()
        self.null = words == ["NULL"]
        dtype = np.dtype(DTYPES[scalar])
        if self.is_image:
            count = int(self.options["image_width"]) * int(self.options["image_height"])
        values = [number(w, dtype) for w in words if w.lower() not in ("repeat", "random", "null")]
        self.values = np.resize(np.array(values or [0], dtype), (int(count or 1), self.width))

    def padded(self):
        return np.pad(self.values, ((0, 0), (0, self.width == 3))).tobytes()

    def value(self, parameter, path, blank):
        """As a launch gives it."""
        if parameter["kind"] == "sampler":
            words = [self.options["addressing_mode"], self.options["filter_mode"]]
            return words + ["normalized"] * int(self.options["normalized_coords"])
        data = self.padded()
        count = math.ceil(len(data) / parameter["type"]["size"])
        if parameter["kind"] == "local":
            return count
        if self.null:
            return "null"
        if not self.is_image:
            data = data.ljust(count * parameter["type"]["size"], b"\0")
        path.write_bytes(bytes(len(data)) if blank else data)
        if not self.is_image:
            return f"@{path}"
        return {
            "size": [int(self.options["image_width"]), int(self.options["image_height"])],
            "order": self.options["image_channel_order"],
            "type": self.options["image_channel_data_type"],
            "data": f"@{path}",
        }

    def accepts(self, data):
        want = self.values
        got = np.frombuffer(data[: len(self.padded())], want.dtype).reshape(len(want), -1)
        got = got[:, : self.width]
        tolerance = float(self.options.get("tolerance", 0))
        if want.dtype.kind != "f":
            return (abs(got.astype(object) - want.astype(object)) <= tolerance).all()
        with np.errstate(all="ignore"):
            allowed = tolerance * np.spacing(abs(want)) if self.in_ulp else tolerance
            close = abs(got.astype("f16") - want) <= allowed
        return (close | (got == want) | (np.isnan(got) & np.isnan(want))).all()


@dataclass
class Case:
    file: Path
    settings: dict
    inputs: list
    outputs: list

    @property
    def name(self):
        return self.settings.get("name", "")

    def applies_to(self, device):
        needed = self.settings.get("require_device_extensions", "").split()
        return (
            set(needed) <= set(device["extensions"])
            and int(self.settings.get("clc_version_min", 10)) <= 12
            and int(self.settings.get("clc_version_max", 12)) >= 12
            and re.search(self.settings.get("device_regex", ""), device["name"])
        )

    def launch(self, server, folder):
        dimensions = int(self.settings.get("dimensions", 1))
        launch = {
            "source": self.file.parent / self.settings.get("program_source_file", self.file.name),
            "kernel": self.settings["kernel_name"],
            "options": [self.settings.get("build_options", "")],
            "global": [1],
            "repeat": 1,
        }
        for field, key in (
            ("global", "global_size"),
            ("local", "local_size"),
            ("offset", "global_offset"),
        ):
            if key in self.settings and self.settings[key].lower() != "null":
                launch[field] = [int(size, 0) for size in self.settings[key].split()[:dimensions]]
        built = server.request("opencl/build", {key: launch[key] for key in ("source", "options")})
        parameters = {s["name"]: s["parameters"] for s in built["signatures"]}[launch["kernel"]]
        launch |= {"args": {}, "save": {}}
        for argument in self.outputs + self.inputs:
            parameter = parameters[argument.index]
            launch["args"][parameter["name"]] = argument.value(
                parameter, folder / f"in{argument.index}.bin", blank=argument in self.outputs
            )
        for output in self.outputs:
            launch["save"][parameters[output.index]["name"]] = folder / f"out{output.index}.bin"
        return launch

    def passes(self, folder):
        right = all(o.accepts((folder / f"out{o.index}.bin").read_bytes()) for o in self.outputs)
        return right != (self.settings.get("expect_test_fail") == "true")

    def passes_in_piglit(self):
        root = packages.piglit()
        said = subprocess.run(
            [root / "bin/cl-program-tester", self.file], cwd=root, capture_output=True, text=True
        ).stdout
        return f'"{self.name}" : "pass"' in said


def cases(file):
    text = file.read_text(errors="replace")
    if file.suffix == ".cl":
        text = text.partition("/*!")[2].partition("!*/")[0]
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    defaults, found = {}, []
    for line in map(str.strip, text.splitlines()):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if line == "[test]":
            found.append(Case(file, dict(defaults), [], []))
        elif key in ("arg_in", "arg_out"):
            (found[-1].inputs if key == "arg_in" else found[-1].outputs).append(Argument(value))
        elif colon:
            (found[-1].settings if found else defaults)[key] = value
    return found
