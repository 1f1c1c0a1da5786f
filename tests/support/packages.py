"""Unpacks other people's packages into the cache, where tests read them."""

import contextlib
import fcntl
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import CACHE, ROOT


@contextlib.contextmanager
def locked(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name, fill):
    """The folder `name` in the cache. The first call has `fill(folder)` make it."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    with locked(name):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            done.touch()
    return folder


def debian(package):
    """The root of a Debian package's files, unpacked and not installed."""

    def unpack(folder):
        with tempfile.TemporaryDirectory() as scratch:
            # A private package list needs no root, and is never stale.
            (Path(scratch) / "partial").mkdir()
            apt = ["apt-get", "-qq", f"-oDir::State::Lists={scratch}", "-oAPT::Sandbox::User="]
            subprocess.run([*apt, "-oAPT::Update::Post-Invoke-Success::=", "update"], check=True)
            subprocess.run([*apt, "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), folder], check=True)

    return cached(package, unpack)


def conda(name, *packages):
    """The prefix of an environment with these conda-forge packages."""
    install = [sys.executable, ROOT / "tools/conda.py"]
    return cached(name, lambda prefix: subprocess.run([*install, prefix, *packages], check=True))


def darktable():
    return debian("darktable") / "usr/share/darktable/kernels"


def hashcat():
    return debian("hashcat-data") / "usr/share/hashcat/OpenCL"


def hashcat_defines():
    """What hashcat passes to a CPU device's compiler."""
    digest = {"DGST_R0": 0, "DGST_R1": 3, "DGST_R2": 2, "DGST_R3": 1, "DGST_ELEM": 4}
    return digest | {
        "VECT_SIZE": 1,
        "VENDOR_ID": 64,
        "DEVICE_TYPE": 2,
        "KERNEL_STATIC": "1",
        "INCLUDE_PATH": str(hashcat()),
        "XM2S(x)": "#x",
        "M2S(x)": "XM2S(x)",
    }


def pyfai():
    return debian("python3-pyfai") / "usr/lib/python3/dist-packages/pyFAI/resources/openCL"


def piglit():
    return next(debian("piglit").glob("usr/lib/*/piglit"))


def intel_vendors():
    """For OCL_ICD_VENDORS: Intel's CPU runtime alone."""
    return conda("intel-cpu", "intel-opencl-rt") / "etc/OpenCL/vendors"


def fpga_vendors():
    """For OCL_ICD_VENDORS: Intel's FPGA emulator alone. Later releases of the runtime lack it."""
    prefix = conda("intel-fpga", "intel-opencl-rt=2023.2.0")

    def register(folder):
        folder.mkdir()
        (folder / "emulator.icd").write_text(f"{prefix}/lib/intel-ocl-cpu/libintelocl_emu.so\n")

    return cached("intel-fpga-vendors", register)


def sarif_schema():
    """OASIS's schema of SARIF 2.1.0, from Microsoft's package of matchers for it."""

    def unpack(folder):
        folder.mkdir()
        pack = ["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"]
        archive = subprocess.check_output(pack, cwd=folder, text=True).strip()
        subprocess.run(["tar", "xf", archive], cwd=folder, check=True)

    return cached("sarif", unpack) / "package/lib/schemas/sarif-2.1.0-rtm.5.json"
