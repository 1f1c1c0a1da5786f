"""Plants faults in other people's kernels, and has Oclgrind say which of them are real.

Each mutant has one change: a barrier removed, a guard dropped, or an index shifted by one.
"""

import dataclasses
import hashlib
import json
import os
import random
import re
from pathlib import Path

from support import CACHE
from support.client import Client, RequestError
from support.corpus import pyfai_options
from support.packages import darktable, locked, pyfai

# Oclgrind's words for each rule's faults.
SYMPTOMS = {
    "data-race": r"data race",
    "barrier-divergence": r"Work-group divergence",
    "out-of-bounds": r"Invalid (read|write)|exceeds static array size",
    "uninitialized-read": r"[Uu]ninitialized (value|address)",
}


@dataclasses.dataclass
class Mutant:
    name: str
    launch: dict  # The parameters of opencl/run, opencl/analyze or opencl/sanitize.
    faults: set  # The rules that Oclgrind saw broken. Empty if the change was harmless.


def launches():
    """Tiny launches of correct kernels, rounded up past their data as their hosts do."""

    def launch(path, kernel, size, local, **args):
        options = {"includes": [str(path.parent)]}
        if path.parent == pyfai():
            options = pyfai_options(path.name, group=16, pixels=28, bins=14)
        return options | {
            "source": str(path),
            "kernel": kernel,
            "global": size,
            "local": local,
            "args": args,
        }

    def image(file, kernel, local=(4, 4), **args):
        return launch(darktable() / file, kernel, [8, 8], list(local), width=7, height=6, **args)

    data, zeros = "42:random", "42:zeros"
    pictures = {"in": "7x6:random", "out": "7x6:zeros"}
    patches = {"U4_in": data, "U4_out": zeros, "q": [1, 0], "P": 2, "buffer": 8}
    planes = {"rgb": "168:random", "yuv": "168:zeros", "border": 1}
    return [
        image("bilateral.cl", "zero", grid=zeros),
        image("bloom.cl", "bloom_hblur", (4, 1), **pictures, rad=2, blocksize=4, buffer=8),
        image(
            "sharpen.cl", "sharpen_vblur", (1, 4), **pictures, m="5:1", rad=2, blocksize=4, buffer=8
        ),
        image("nlmeans.cl", "nlmeans_horiz", (4, 1), **patches),
        image("nlmeans.cl", "nlmeans_vert", (1, 4), **patches, sharpness=1),
        image("dwt.cl", "dwt_hat_transform_row", lpass=zeros, hpass=data, sc=2),
        image("demosaic_ppg.cl", "color_smoothing", **pictures, buffer=36),
        image("demosaic_markesteijn.cl", "markesteijn_convert_yuv", **planes),
        image(
            "demosaic_markesteijn.cl",
            "markesteijn_homo_sum",
            homo=data,
            homosum=zeros,
            border=1,
            buffer=64,
        ),
        image("extended.cl", "pixelmax_first", **{"in": "7x6:random"}, accu="4:zeros", buffer=16),
        image(
            "gaussian.cl",
            "gaussian_transpose_1c",
            **{"in": data},
            out=zeros,
            blocksize=4,
            buffer=20,
        ),
        launch(
            darktable() / "denoiseprofile.cl",
            "denoiseprofile_reduce_second",
            [32],
            [16],
            input="50:random",
            result="2:zeros",
            length=50,
            buffer=16,
        ),
        launch(
            pyfai() / "ocl_lut_pixelsplit2.cl",
            "reduce2",
            [16],
            [16],
            preresult="16:random",
            result="1:zeros",
        ),
        launch(
            pyfai() / "ocl_hist_pixelsplit.cl",
            "reduce1",
            [32],
            [16],
            buffer="50:random",
            length=50,
            preresult="2:zeros",
        ),
        launch(
            pyfai() / "ocl_lut_pixelsplit2.cl",
            "csr_integrate",
            [32],
            [16],
            weights="28:random",
            coefs="28:random",
            row_ind="28:range",
            col_ptr=[0, 20, 28],
            outData="2:zeros",
            outCount="2:zeros",
            outMerge="2:zeros",
        ),
        launch(pyfai() / "bitonic.cl", "bsort_book", [8], [8], g_data="16:random", l_data=16),
    ]


def closing(text, start):
    """The place of the bracket that matches the one at `start`."""
    opener = text[start]
    closer = {"(": ")", "[": "]", "{": "}"}[opener]
    depth = 0
    for place in range(start, len(text)):
        depth += (text[place] == opener) - (text[place] == closer)
        if depth == 0:
            return place
    raise ValueError("unbalanced brackets")


def changes(text, launch):
    """Each change to the kernel's body, as (kind, start, end, replacement)."""
    code = re.sub(r"/\*.*?\*/|//[^\n]*", lambda m: " " * len(m[0]), text, flags=re.S)
    start = code.index("{", re.search(rf"void\s+{launch['kernel']}\s*\(", code).end())
    end = closing(code, start)

    def matches(pattern):
        return re.compile(pattern).finditer(code, start, end)

    for found in matches(r"\bbarrier\s*\([^;]*\)"):
        yield "barrier", found.start(), found.end(), ""
    for found in matches(r"\bif\s*\("):
        last = closing(code, found.end() - 1)
        leaves = re.match(r"\s*\{?\s*(return|continue|break)\b", code[last + 1 :])
        yield "guard", found.end(), last, "0" if leaves else "1"
    local_arrays = [found[1] for found in matches(r"local\s+\w+\s+(\w+)\s*\[")]
    for found in matches(rf"(\w+\s+)?\b({'|'.join([*launch['args'], *local_arrays])})\s*\["):
        if not found[1] or found[1].strip() in ("else", "return"):
            last = closing(code, found.end() - 1)
            yield "index", found.end(), last, f"({code[found.end() : last]}) + 1"


class Oclgrind:
    """Runs launches on the simulator, through warm servers, and remembers what it said."""

    def __init__(self, folder):
        self.folder, self.clients = folder, {}
        (folder / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

    def faults(self, launch):
        """None if the launch does not build, or does not end."""
        record = Path(launch["source"]).with_suffix(".json")
        if not record.exists():
            printed = self.run(launch, uninitialized=1)
            # Its check for uninitialised values does not know every instruction.
            if printed and "FATAL ERROR" in printed:
                printed = self.run(launch, uninitialized=0)
            record.write_text(json.dumps(None if printed is None else rules_broken_in(printed)))
        faults = json.loads(record.read_text())
        return None if faults is None else set(faults)

    def run(self, launch, uninitialized):
        log = self.folder / f"oclgrind-{uninitialized}.log"
        if uninitialized not in self.clients:
            log.write_text("")
            settings = {"DATA_RACES": 1, "UNINITIALIZED": uninitialized, "MAX_ERRORS": 10**9}
            environment = {f"OCLGRIND_{name}": str(value) for name, value in settings.items()}
            environment |= {"OCLGRIND_LOG": str(log), "OCL_ICD_VENDORS": str(self.folder)}
            self.clients[uninitialized] = Client(env=os.environ | environment).initialize()
        start = log.stat().st_size
        try:
            self.clients[uninitialized].request(
                "opencl/run", launch | {"repeat": 1, "timeout": 120}
            )
        except RequestError:
            self.close()
            return None
        return log.read_bytes()[start:].decode(errors="replace")

    def close(self):
        while self.clients:
            self.clients.popitem()[1].__exit__()


def rules_broken_in(log):
    faults = [rule for rule, symptom in SYMPTOMS.items() if re.search(symptom, log)]
    # Any other fault also leaves values uninitialised.
    return [rule for rule in faults if rule != "uninitialized-read"] or faults


def mutants(sample=None):
    """All the mutants, or a seeded sample, with Oclgrind's verdicts. Those are cached."""
    folder = CACHE / "mutants"
    folder.mkdir(parents=True, exist_ok=True)

    def written(launch, text):
        digest = hashlib.sha256((json.dumps(launch) + text).encode()).hexdigest()[:16]
        path = folder / f"{launch['kernel']}-{digest}.cl"
        if not path.exists():
            path.write_text(text)
        return launch | {"source": str(path)}

    planned = []
    for launch in launches():
        text = Path(launch["source"]).read_text(errors="replace")
        planned += [(launch, text, change) for change in changes(text, launch)]
    if sample:
        planned = random.Random(4).sample(planned, sample)

    found, oclgrind = [], Oclgrind(folder)
    with locked("mutants"):
        for launch, text, (kind, start, end, replacement) in planned:
            original = oclgrind.faults(written(launch, text))
            # Oclgrind takes some images' pixels for uninitialised values.
            assert original <= {"uninitialized-read"}, f"{launch['kernel']} has {original}"
            mutated = written(launch, text[:start] + replacement + text[end:])
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            if (faults := oclgrind.faults(mutated)) is not None:
                name = f"{launch['kernel']}:{line}:{column} {kind}"
                found.append(Mutant(name, mutated, faults - original))
        oclgrind.close()
    return found
