"""`compare` and `peaks`. Times are written into real results, so that load cannot change them."""

import json
import os

import numpy as np
import pytest

from support.client import clscope, clscope_json

KERNEL = "kernel void k(global int* v, int last) { v[get_global_id(0)] = 1; v[99] = last; }"


@pytest.fixture(scope="module")
def run(server, tmp_path_factory):
    source = tmp_path_factory.mktemp("compare") / "k.cl"
    source.write_text(KERNEL)
    launch = {"source": source, "global": [64], "repeat": 1}
    return lambda last=0: server.request("opencl/run", launch | {"args": {"v": 100, "last": last}})


@pytest.fixture
def compare(server):
    return lambda before, after: server.request("opencl/compare", dict(before=before, after=after))


def timed(result, median, spread=0.002, contended=0):
    samples = [round(median * (1 + spread * step)) for step in np.linspace(-1, 1, 21)]
    return result | {
        "time": result["time"]
        | {"medianNs": round(median), "samplesNs": samples, "contendedNs": contended}
    }


def test_steady_launches_do_not_make_a_shift_between_runs_a_difference(run, compare):
    result, random = run(), np.random.default_rng(1)

    def runs(count, noise, median=1e6):
        return [timed(result, median * np.exp(random.normal(0, noise))) for _ in range(count)]

    for count, noise in [(1, 0.02), (6, 0.15)]:
        same = [compare(runs(count, noise), runs(count, noise))["change"] for _ in range(100)]
        assert same.count("indistinct") >= 95
    slower = compare(timed(result, 1e6), timed(result, 1.1e6))
    assert slower["change"] == "slower"
    assert slower["speedUp"]["low"] < 1 / 1.1 < slower["speedUp"]["high"] < 1
    assert compare(runs(9, 0.002), runs(9, 0.002, 0.96e6))["change"] == "faster"


def test_noisy_runs_prove_nothing_and_say_so(run, compare):
    result = compare(timed(run(), 1e6, 0.5), timed(run(), 1.3e6, 0.5))
    assert result["change"] == "indistinct" and "noisy" in result["warnings"][0]


def test_time_spent_waiting_for_a_core_is_no_slow_down(run, compare):
    result = compare(timed(run(), 1e6), timed(run(), 2e6, contended=1_000_000))
    assert result["change"] == "indistinct" and "waiting" in result["warnings"][0]


def test_fail_if_slower(run, write):
    before = write("before/1.json", json.dumps(timed(run(), 1e6))).parent
    after = write("after é.json", "\ufeff" + json.dumps(timed(run(), 1.2e6)))
    assert "20.0% slower" in clscope("compare", before, after).stdout
    clscope("compare", before, after, "--fail-if-slower=25")
    clscope("compare", after, before, "--fail-if-slower=0")
    assert (
        "15% is allowed"
        in clscope("compare", before, after, "--fail-if-slower=15", status=1).stdout
    )


def test_an_output_that_changed_beyond_its_preview(run, compare):
    assert compare(run(), run())["outputs"] == []
    result = compare(run(), run(last=5))
    assert [output["what"] for output in result["outputs"]] == ["v[32…]"]
    assert result["settings"] == [{"what": "args.last", "before": "0", "after": "5"}]


def test_it_warns_when_the_devices_differ(run, compare):
    before = timed(run(), 1e6)
    assert compare(before, before)["warnings"] == []
    [warning] = compare(before, before | {"device": before["device"] | {"name": "X"}})["warnings"]
    assert "devices differ" in warning


def test_lines_and_findings_that_only_moved_are_no_change(run, compare):
    def profiled(lines, findings):
        return run() | {
            "lines": [dict(file="/k.cl", line=n, text=t, executions=e) for n, t, e in lines],
            "findings": [dict(file="/k.cl", line=n, rule=r, message=r) for n, r in findings],
        }

    result = compare(
        profiled([(1, "a;", 4), (2, "b;", 8), (7, "gone;", 1)], [(1, "kept"), (2, "fixed")]),
        profiled([(1, "new;", 2), (2, "a;", 4), (3, "b;", 9)], [(2, "kept"), (3, "added")]),
    )
    changes = [
        (line.get("lineBefore"), line.get("line"), count["before"], count["after"])
        for line in result["lines"]
        for count in line["counts"]
    ]
    assert changes == [(None, 1, 0, 2), (2, 3, 8, 9), (7, None, 1, 0)]
    assert [finding["rule"] for finding in result["newFindings"]] == ["added"]
    assert [finding["rule"] for finding in result["fixedFindings"]] == ["fixed"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"format": 2, "method": "opencl/run"}, "has format 2"),
        ({"error": {}}, "holds a failure"),
        (7, "is not a result"),
        ([], "holds no result"),
        ("/no/such.json", "cannot read"),
    ],
)
def test_what_is_not_a_result_is_refused(server, run, given, cause):
    assert cause in server.failure("opencl/compare", {"before": run(), "after": given})["cause"]


def test_peaks_are_possible_ones_and_are_kept(tmp_path):
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    result = clscope_json("peaks", env=env)
    peaks, units = result["peaks"], result["device"]["computeUnits"]
    # Above these, the compiler must have removed the work.
    assert 0 < peaks["floatOperationsPerSecond"] < 400e9 * units
    assert 0 < peaks["integerOperationsPerSecond"] < 400e9 * units
    assert 0 < peaks["bytesPerSecond"] < 400e9 * units
    [kept] = (tmp_path / "clscope/peaks").iterdir()
    assert json.loads(kept.read_text()).items() >= peaks.items()


def test_two_real_profiles(write, tmp_path):
    source = "kernel void k(global int* y) {\nfor (int i = 0; i < N; i++)\ny[get_global_id(0)]++; }"
    for count in (2, 5):
        launch = [write("k.cl", source), "--global=64", f"-DN={count}"]
        clscope("profile", *launch, f"--output={tmp_path / str(count)}.json")
    result = clscope_json("compare", tmp_path / "2.json", tmp_path / "5.json")
    body = next(line["counts"] for line in result["lines"] if line.get("line") == 3)
    assert {"what": "executions", "before": 128, "after": 320} in body
    assert [output["what"] for output in result["outputs"]] == ["y[0]"]
