"""A real Eclipse under Xvfb, with the plug-in installed from its update site by p2."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import CLSCOPE, ROOT
from support.packages import locked

BRIDGE = ROOT / "eclipse-bridge"
FIXTURES = BRIDGE / "src/test"
START = ["Setup.project", "Setup.missingServer", "Setup.preferencePage"]


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextlib.contextmanager
def session(command, **options):
    """A process whose whole group ends with the block."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Eclipse:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "eclipse"
        self.project = folder / "démo project"
        self.preferences = {"org.eclipse.urischeme/skipAutoRegistration": "true"}
        shutil.copytree(output(BRIDGE / "platform/assemble.sh"), self.home)
        shutil.copytree(FIXTURES / "project", self.project)
        with locked("eclipse-build"):
            site = Path(output(BRIDGE / "package.sh", folder))
            driver = ROOT / "build/eclipse/driver-tests.jar"
            shutil.copy(driver, folder)
        output(
            *(self.home / "eclipse", "-data", "@none"),
            *("-application", "org.eclipse.equinox.p2.director"),
            *("-repository", f"jar:{site.as_uri()}!/"),
            *("-installIU", "clscope.eclipse.feature.feature.group"),
        )
        self.add_bundle("clscope.driver", folder / driver.name)

    def add_bundle(self, name, path):
        bundles = self.home / "configuration/org.eclipse.equinox.simpleconfigurator/bundles.info"
        with open(bundles, "a") as listing:
            print(f"{name},1.0.0,{path.as_uri()},4,false", file=listing)

    def take(self, steps, out):
        """Each step's verdict. Screenshots and Eclipse's own output are left in `out`."""
        properties = {
            "steps": ",".join(steps),
            "out": out,
            "project": self.project,
            "server": CLSCOPE,
            "user.home": self.folder,
        }
        customization = self.folder / "preferences.ini"
        customization.write_text("".join(f"{k}={v}\n" for k, v in self.preferences.items()))
        # A clscope on the PATH would spoil the step that expects none.
        path = [each for each in os.get_exec_path() if not shutil.which("clscope", path=each)]
        xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"]
        with session(xvfb, stdout=subprocess.PIPE) as screen, open(out / "log", "w") as log:
            environment = os.environ | {
                "DISPLAY": f":{int(screen.stdout.readline())}",
                "GDK_BACKEND": "x11",
                "JDK_JAVA_OPTIONS": " ".join(f'"-D{k}={v}"' for k, v in properties.items()),
                "LC_ALL": "C.UTF-8",
                "NO_AT_BRIDGE": "1",
                "PATH": os.pathsep.join(path),
                "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
                "XDG_CONFIG_HOME": str(self.folder / "config"),
            }
            command = [self.home / "eclipse", "-data", self.folder / "workspace"]
            command += ["-pluginCustomization", customization]
            with session(command, env=environment, stdout=log, stderr=log) as workbench:
                workbench.wait(1200)
        verdicts = {step: out / f"{step}.txt" for step in steps}
        return {
            step: file.read_text() if file.exists() else "not taken"
            for step, file in verdicts.items()
        }
