"""`tune`. Variants differ in work by large factors, so that no load can change the winner."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import CLSCOPE, EXAMPLES
from support.client import clscope, clscope_json

# WORK sets the time, FAULT breaks it, and SPARE sets the size of an array.
KERNEL = """
#if FAULT == 5
#error no such mode
#endif
kernel void k(global const float* x, global float* y, int n) {
  local float spare[SPARE];
  int i = get_global_id(0);
  spare[get_local_id(0) % SPARE] = 0;
  volatile float waste = 0;
  for (int s = 0; s < (FAULT ? 0 : WORK); s++) waste += 1;
  if (FAULT == 2) y[i + (1L << 44)] = 1;
  while (FAULT == 3 && waste >= 0) waste = 0;
  y[i] = x[i] * (FAULT == 1 && i == n - 1 ? 2.01f : 2.0f) + spare[0];
}
"""
LAUNCH = {"global": [64], "local": [8], "defines": {"FAULT": 0, "WORK": 1, "SPARE": 8}}
FLAGS = ["--global=64", "--local=8", "-DFAULT=0", "-DWORK=1", "-DSPARE=8"]


@pytest.fixture
def launch(write):
    return {"source": write("k.cl", KERNEL), "fresh": True} | LAUNCH


def statuses(result, macro):
    return {variant["defines"][macro]: variant["status"] for variant in result["variants"]}


def test_faulty_variants_cost_only_themselves_and_never_win(server, launch):
    sweep = {"FAULT": [0, 1, 2, 5]}
    launch["defines"] = LAUNCH["defines"] | {"WORK": 20000}
    result = server.request("opencl/tune", launch | {"sweep": sweep})
    assert statuses(result, "FAULT") == {0: "measured", 1: "wrong", 2: "crashed", 5: "unbuildable"}
    assert result["best"]["defines"] == {"FAULT": 0}
    reasons = [variant["reason"] for variant in result["variants"][1:]]
    assert "y[63]" in reasons[0] and "no such mode" in reasons[2]


@pytest.mark.parametrize("clash", ["", "enum { unseen };"], ids=["one program", "one each"])
def test_many_small_variants_keep_their_own_helpers_and_macros(server, write, clash):
    write("h.h", "#ifndef H\n#define H\nint get(void) { return MODE == 3; }\n#endif\n")
    source = f"""#include "h.h"
#ifndef EXTRA
#define EXTRA (MODE == 5)
#endif
#if MODE == 6
#error no
#endif
typedef struct Box {{ int x; }} Box; constant Box box = {{MODE == 7}}; {clash}
kernel void k(global int* y) {{ y[get_global_id(0)] = 1 + get() + EXTRA + box.x; }}"""
    launch = {"source": write("k.cl", source), "global": [8], "local": [8], "fresh": True}
    result = server.request("opencl/tune", launch | {"sweep": {"MODE": list(range(8))}})
    faulty = {3: "wrong", 5: "wrong", 6: "unbuildable", 7: "wrong"}
    assert statuses(result, "MODE") == dict.fromkeys(range(8), "measured") | faulty


@pytest.mark.full
def test_a_variant_that_hangs_is_stopped(server, launch):
    result = server.request("opencl/tune", launch | {"sweep": {"FAULT": [0, 3, 4]}, "timeout": 20})
    assert statuses(result, "FAULT") == {0: "measured", 3: "stopped", 4: "measured"}


def test_constraints_and_limits_drop_variants(server, launch):
    sweep = {"SPARE": "8, 9, 100000000", "local_x": "8,48"}
    result = server.request("opencl/tune", launch | {"sweep": sweep, "constraints": ["SPARE%2==0"]})
    assert statuses(result, "SPARE") == {8: "measured", 100000000: "unfit"}
    assert "local memory" in result["variants"][1]["reason"]
    assert (result["combinations"], result["excluded"], result["end"]) == (6, 4, "exhausted")


def test_the_winner_goes_into_the_run_file_and_comments_stay(write):
    write("k.cl", KERNEL)
    text = '\ufeff{ // Mine.\r\n"source": "k.cl", "global": [64], /* "local" */ "local": [8],\r\n'
    text += '"defines": {"FAULT": 0, "WORK": 400000 /* é */, "SPARE": 8}}'
    path = write("a b.clrun.json", text)
    printed = clscope("tune", path, "--sweep", "WORK=400000,1", "--write").stdout
    assert "Best: -D WORK=1 --local 8" in printed
    assert path.read_bytes().decode() == text.replace("400000", "1")


def test_with_no_options_it_tunes_the_local_size(server, write):
    source = write("k.cl", "kernel void k(global int* v) { v[get_global_id(0)] = 7; }")
    result = server.request("opencl/tune", {"source": source, "global": [6], "fresh": True})
    assert result["axes"] == [{"name": "local_x", "values": ["1", "2", "3", "6"]}]
    assert sorted(v["local"] for v in result["variants"]) == [[], [1], [2], [3], [6]]
    assert result["reference"]["local"] == []
    assert result["launch"]["local"] == result["best"]["local"]


def test_sizes_follow_macros_and_sums_may_be_reordered(write, tmp_path):
    source = write(
        "sum.cl",
        """kernel void sum(global const float* x, global float* total, local float* part, int n) {
          float s = 0;
          for (int i = get_local_id(0); i < n; i += LANES) s += x[i];
          part[get_local_id(0)] = s;
          barrier(CLK_LOCAL_MEM_FENCE);
          if (get_local_id(0) == 0) for (int i = 0; i < LANES; i++) *total += part[i];
        }""",
    )
    flags = ["--sweep=LANES=2,16", "--global=min(n,LANES)", "--local=LANES", "--arg=part=LANES"]
    flags += ["--arg=x=5000:random", "--arg=total=1", "--arg=n=5000", "--fresh"]
    saved = tmp_path / "best.clrun.json"
    result = clscope_json("tune", source, *flags, "--save-launch", saved)
    assert statuses(result, "LANES") == {2: "measured", 16: "measured"}
    assert result["tolerances"]["total"]["relative"] == 1e-4
    assert clscope_json("run", saved)["launch"]["local"] == result["best"]["local"]
    assert statuses(clscope_json("tune", source, *flags, "--rtol=0"), "LANES")[16] == "wrong"


def test_a_required_size_follows_its_macro(server):
    launch = {"source": EXAMPLES / "transpose.cl", "global": [32, 32], "fresh": True}
    result = server.request("opencl/tune", launch | {"sweep": {"TILE": [4, 8, 5]}})
    assert statuses(result, "TILE") == {4: "measured", 8: "measured", 5: "unfit"}
    assert result["best"]["local"] == [result["best"]["defines"]["TILE"]] * 2
    assert "--sweep" in server.failure("opencl/tune", launch)["fix"]


def test_the_best_is_timed_against_the_reference(server, launch):
    result = server.request("opencl/tune", launch | {"sweep": {"WORK": [400000, 1]}})
    best, slow = result["variants"]
    assert best == result["best"] and best["defines"] == {"WORK": 1}
    assert slow["finalist"] and result["speedUp"]["ratio"] > 2


def test_it_resumes_when_the_budget_ran_out(write, tmp_path):
    flags = [write("k.cl", KERNEL), *FLAGS, "--sweep=WORK=1,2,3"]
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    first = clscope_json("tune", *flags, "--budget=0.001", env=env)
    assert (first["end"], first["untried"]) == ("budget", 2)
    [journal] = (tmp_path / "clscope/tune").iterdir()
    journal.write_text(journal.read_text() + '\n{"index": 1, "vari')
    second = clscope_json("tune", *flags, env=env)
    assert (second["end"], second["resumed"], len(second["variants"])) == ("exhausted", 1, 3)
    assert not journal.exists()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--sweep=A B=1", "not the name of a macro"),
        ("--sweep=A=1,,2", "cannot be a value of A"),
        ("--sweep=local_x=0", "cannot be a value of local_x"),
        ("--constraint=WORK >", "needs a name or a whole number at its end"),
        ("--constraint=WROK > 1", "WROK, which has no value"),
        ("--constraint=WORK > 1", "no variant satisfies"),
        ("--write", "needs a run file"),
        ("--jobs=0", "jobs is 0"),
    ],
)
def test_bad_requests_are_explained(write, flag, cause):
    printed = clscope("tune", "--json", write("k.cl", KERNEL), *FLAGS, flag, status=2).stdout
    assert cause in json.loads(printed)["error"]["cause"]


def test_a_wrong_reference_is_an_error(server, launch):
    failure = server.failure("opencl/tune", launch | {"expect": {"y": 5}})
    assert failure["findings"][0]["rule"] == "wrong-output"


def test_work_is_spread_over_targets_and_survives_losing_one(write, tmp_path):
    # A launcher that gets one agent started, is cut off in mid-search, and never connects again.
    flaky = write("flaky.sh", '[ ! -e "$0.cut" ] || exit 255\necho $$ >"$0.pid"\nexec "$@"\n')
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "POCL_CACHE_DIR": str(tmp_path)}
    command = [CLSCOPE, "tune", "--json", write("k.cl", KERNEL), *FLAGS, "--sweep=WORK=1,2,3,4,5,6"]
    command += [f"--target=exec:sh {flaky}", "--target=exec:env"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as tuning:
        while tuning.poll() is None and not any(
            map(Path.read_text, tmp_path.glob("clscope/tune/*"))
        ):
            time.sleep(0.01)
        write("flaky.sh.cut", "")
        os.killpg(int((tmp_path / "flaky.sh.pid").read_text()), signal.SIGKILL)
        result = json.loads(tuning.communicate()[0])
    assert list(statuses(result, "WORK").values()) == ["measured"] * 6
    assert any(f"{flaky} was lost" in caveat for caveat in result["caveats"])
