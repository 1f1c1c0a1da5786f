"""The steps are in eclipse-bridge/src/test. They share a workbench, which is slow to start."""

import json
import shutil
import subprocess

import pytest

from support import CLSCOPE, EXAMPLES, ROOT
from support.drivers import name_board
from support.eclipse import FIXTURES, START, Eclipse
from support.pages import tutorial_edits
from support.rigs import build_application, script

pytestmark = pytest.mark.unsanitized("it tests the IDE's side")

EVERYTHING = """
    Setup.cdtPerspective Setup.devices
    Editing.markerAndQuickFix Editing.highlighting Editing.completion Editing.hover
    Editing.definition Editing.outline Editing.formatAndRename Editing.renameInHeader
    Editing.untidyFileOutsideTheWorkspace Editing.hostCode
    Launching.runFromLens Launching.profile Launching.compare Launching.buildAndAnalyze
    Launching.buildFailure Launching.sanitize Launching.launchDialog Launching.tune Launching.stop
    Launching.sharedLaunchCannotChooseACommand Launching.traceAndCapture Launching.snapshotAndStop
    Launching.remoteTarget Setup.frozenServer Setup.deadServer Editing.builder
"""


@pytest.fixture
def out(request):
    folder = ROOT / "build/screenshots" / request.node.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def passes(eclipse, steps, out):
    verdicts = eclipse.take([*START, *steps.split(), "Setup.cleanLog"], out)
    failed = [f"{step}: {verdict}" for step, verdict in verdicts.items() if verdict != "passed"]
    assert not failed, "\n".join([*failed, f"See {out}"])


def test_eclipse_with_a_cdt_project(tmp_path, out):
    eclipse = Eclipse(tmp_path)
    eclipse.add_bundle("cdt.standin", FIXTURES / "cdt-stand-in")
    name_board(tmp_path / "config", tmp_path)
    record = f'exec >seen.txt; printf %s "$GREETING"; exec {build_application(tmp_path)} "$@"'
    script(eclipse.project / "Debug/app", record)

    passes(eclipse, EVERYTHING, out)

    saved = eclipse.project / "kernels/scale.clrun.json"
    launch = json.loads(subprocess.check_output([CLSCOPE, "run", saved, "--json"]))["launch"]
    assert (launch["global"], float(launch["args"]["factor"])) == ([8], 2.5)


@pytest.mark.full
def test_eclipse_without_cdt_or_a_browser_widget(tmp_path, write, out):
    eclipse = Eclipse(tmp_path)
    swt = next(eclipse.home.glob("plugins/org.eclipse.swt.gtk.*"))
    subprocess.run(["zip", "-qd", swt, "libswt-webkit*"], check=True)
    browser = write("browser", f'#!/bin/sh\necho "$1" >"{out}/opened"\n')
    browser.chmod(0o755)
    eclipse.preferences["org.eclipse.ui.browser/browsers"] = (
        f'<web-browsers current="0"><external name="stand-in" location="{browser}"/></web-browsers>'
    )
    steps = "Editing.markerAndQuickFix Launching.runFromLens Launching.reportWithoutBrowserWidget"
    passes(eclipse, steps, out)


@pytest.mark.full
def test_the_tutorial_in_eclipse(tmp_path, out):
    eclipse = Eclipse(tmp_path)
    shutil.copy(EXAMPLES / "denoise.py", eclipse.project)
    (out / "edits").write_text("\0".join(text for edit in tutorial_edits() for text in edit))
    passes(eclipse, "Tutorial.capture Tutorial.profile Tutorial.change Tutorial.checkAndTune", out)
