"""An ARM board: Debian's packages for it, in a chroot whose programs qemu runs. The mounts and the
binary format last only inside the launcher's own namespaces, which needs Linux 6.7."""

import shlex
from pathlib import Path

from support.rigs import build, script, unpacked

# The only tools that the board has.
TOOLS = ["sh", "chmod", "dd", "grep", "id", "mkdir", "mv", "rm", "uname", "wc"]
PLATFORMS = {
    "aarch64": ("arm64", "aarch64", "aarch64-linux-gnu", "cortex-a53"),
    "armv7": ("armhf", "arm", "arm-linux-gnueabihf", "cortex-a15"),
}


def emulated_board(platform, folder):
    """Returns its address. `folder` is its /tmp."""
    architecture, emulator, _, cpu = PLATFORMS[platform]
    packages = ("pocl-opencl-icd", "ocl-icd-libopencl1", "busybox", "binutils")
    root = unpacked(f"board-{architecture}", *packages, architecture=architecture)
    qemu = unpacked("qemu", "qemu-user-static")
    for name in ("proc", "sys", "dev", "tmp"):
        (root / name).mkdir(exist_ok=True)
    for name in ("tools", "binfmt"):
        (folder / name).mkdir()
    for tool in TOOLS:
        (folder / "tools" / tool).symlink_to("/bin/busybox")
    (folder / "tools/ld").symlink_to("/usr/bin/ld")
    rule = (qemu / f"usr/lib/binfmt.d/qemu-{emulator}.conf").read_text().rsplit(":", 2)[0]
    (folder / "rule").write_text(f"{rule}:{qemu}/usr/bin/qemu-{emulator}-static:F")
    enter = script(
        folder / "enter",
        f"""set -e
        cd {shlex.quote(str(folder))}
        mount -t binfmt_misc none binfmt
        cat rule >binfmt/register
        root={shlex.quote(str(root))}
        for name in proc sys dev; do mount --rbind /$name "$root/$name"; done
        mount --rbind . "$root/tmp"
        # Under qemu, the 32-bit loader cannot list a folder of ext4, so name the file.
        exec env -i PATH=/tmp/tools QEMU_CPU={cpu} POCL_CACHE_DIR=/var/cache/pocl \\
            OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd \\
            /usr/sbin/chroot "$root" "$@\"""",
    )
    return f"exec:unshare --user --map-root-user --mount {shlex.quote(str(enter))}", root


def build_for(platform, root, folder):
    """The application to trace, by its path on the board."""
    import ziglang  # Only ./dev test --full installs it.

    triple = PLATFORMS[platform][2]
    compiler = (Path(ziglang.__path__[0]) / "zig", "cc", "-target", f"{triple}.2.17")
    (folder / "CL").symlink_to("/usr/include/CL")
    library = root / "usr/lib" / triple / "libOpenCL.so.1"
    # The loader needs the board's own C library, which is newer.
    options = (f"-I{folder}", library, "-Wl,--allow-shlib-undefined")
    build("application.c", folder / "application", *options, compiler=compiler)
    return "/tmp/application"
