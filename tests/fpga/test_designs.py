"""Designs with channels and autorun kernels, on Intel's real FPGA emulator."""

import json

import pytest
from playwright.sync_api import expect

from support import EXAMPLES
from support.browser import card, chromium, new_page
from support.client import PATIENCE, clscope, clscope_json
from support.drivers import server_on
from support.processes import descendants, eventually
from support.schema import check_reply

SOURCE = EXAMPLES / "fpga/pipeline.cl"
RUN_FILE = EXAMPLES / "fpga/pipeline.clrun.json"
SCALED = [3 * (-x if x % 4 == 1 else x) for x in range(200)]
PRAGMA = "#pragma OPENCL EXTENSION cl_intel_channels : enable\n"
AUTORUN = "__attribute__((max_global_work_dim(0), autorun))"

# Each waits for the other's first item.
DEADLOCK = f"""{PRAGMA}
channel int ask, reply;
{AUTORUN} kernel void server() {{
  for (;;) write_channel_intel(reply, read_channel_intel(ask) + 1);
}}
kernel void client(global int* out) {{
  out[0] = read_channel_intel(reply);
  write_channel_intel(ask, 1);
}}
"""


def line_of(text, source=None):
    lines = (source or SOURCE.read_text()).splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def ends_of(snapshot, field="items"):
    return {(end["kernel"], end["channel"]): end.get(field) for end in snapshot["ends"]}


def kernels_of(snapshot):
    return {kernel["name"]: kernel for kernel in snapshot["kernels"]}


def executions(snapshot, kernel, line):
    lines = kernels_of(snapshot)[kernel]["lines"]
    return next(count["executions"] for count in lines if count["line"] == line)


def moved(items):
    """What each of the example's eight channel ends should show."""
    return {
        end: items
        for i in range(2)
        for end in [
            ("deal", f"work[{i}]"),
            (f"scale[{i}]", f"work[{i}]"),
            (f"scale[{i}]", f"done[{i}]"),
            ("gather", f"done[{i}]"),
        ]
    }


def agents_of(server):
    def is_agent(pid):
        try:
            with open(f"/proc/{pid}/comm") as name:
                return name.read().strip() == "clscope-agent"
        except OSError:
            return False

    return [pid for pid in descendants(server.process.pid) if is_agent(pid)]


def test_two_snapshots_of_two_replicas_have_exact_counts():
    with server_on("fpga") as server:
        ask = {"source": RUN_FILE}
        profile = server.start("opencl/profile", ask | {"watch": True, "expect": {"out": SCALED}})
        first = server.request("opencl/snapshot", ask | {"wait": True})
        second = server.request(
            "opencl/snapshot", ask | {"launch": True, "wait": True, "end": True}
        )
        reply = profile.result(PATIENCE)
        check_reply("opencl/profile", reply)
        assert eventually(lambda: agents_of(server) == [])

    assert first["emulated"]
    for launches, snapshot in enumerate([first["snapshot"], second["snapshot"]], 1):
        assert snapshot["launches"] == launches
        assert ends_of(snapshot) == moved(100 * launches)
        negations = [executions(snapshot, f"scale[{i}]", line_of("x = -x")) for i in range(2)]
        assert negations == [0, 50 * launches]
        assert executions(snapshot, "scale[0]", line_of("done[id]")) == 100 * launches
        assert executions(snapshot, "deal", line_of("for (")) == 101 * launches
        assert kernels_of(snapshot)["gather"]["state"] == "finished"
        assert all(1 <= depth <= 16 for depth in ends_of(snapshot, "greatestDepth").values())

    result = reply["result"]
    assert result["findings"] == [] and result["outputs"][0]["comparison"]["mismatched"] == 0
    assert result["design"]["snapshots"][-1] == second["snapshot"]
    assert "emulator" in result["design"]["method"] and result["time"]["medianNs"] > 0
    assert "the emulator has no hardware counters" in result["design"]["vendor"]["message"]


def test_a_run_launches_every_kernel_and_leaves_nothing_spinning():
    launch = {"source": SOURCE, "args": {"in": "200:range", "out": 200, "n": 200}}
    with server_on("fpga") as server:
        result = server.request("opencl/run", launch | {"expect": {"out": SCALED}})
        assert eventually(lambda: agents_of(server) == [])
        server.request("opencl/build", {"source": SOURCE})
        assert eventually(lambda: agents_of(server) == [])
        watched = server.start("opencl/profile", launch | {"watch": True})
        server.request("opencl/snapshot", {"source": SOURCE})
        server.notify("$/cancelRequest", {"id": watched.id})
        assert "error" in watched.result(PATIENCE)
        assert eventually(lambda: agents_of(server) == [])
    assert result["findings"] == [] and result["outputs"][0]["comparison"]["compared"] == 200
    assert [step["name"] for step in result["steps"]] == ["deal", "gather"]
    assert any("emulator" in caveat for caveat in result["caveats"])


def test_a_deadlock_is_named_by_kernel_channel_and_line(fpga, write):
    launch = {"source": write("deadlock.cl", DEADLOCK), "args": {"out": 1}}
    profiled = fpga.request("opencl/profile", launch | {"timeout": 500})
    failure = fpga.failure("opencl/run", launch | {"timeout": 0.5})

    line = line_of("out[0] =", DEADLOCK)
    message = f"client waits to read reply, which is empty, at line {line}"
    (finding,) = profiled["findings"]
    assert (finding["rule"], finding["line"], finding["message"]) == ("deadlock", line, message)
    assert [note["line"] for note in finding["notes"]] == [line_of("for (;;)", DEADLOCK), line + 1]
    assert "server has written 0 items to reply, and waits to read ask" in str(finding["notes"][0])
    assert "cycle" in finding["notes"][1]["message"]
    last = profiled["design"]["snapshots"][-1]
    assert [executions(last, "client", line + i) for i in range(2)] == [1, 0]
    assert failure["blame"] == "code" and message in failure["cause"]
    assert failure["findings"][0]["line"] == line


def test_a_full_channel_stops_kernels_that_were_launched_in_turn(fpga):
    launch = {"source": RUN_FILE, "kernels": [{"kernel": "deal"}, {"kernel": "gather"}]}
    result = fpga.request("opencl/profile", launch | {"timeout": 500})
    (finding,) = result["findings"]
    assert finding["message"].startswith("deal waits to write work[0], which is full")
    last = result["design"]["snapshots"][-1]
    assert kernels_of(last)["gather"]["state"] == "queued"
    assert ends_of(last)["deal", "work[0]"] == 16 + 1 + 16
    assert ends_of(last, "greatestDepth")["scale[1]", "done[1]"] == 16
    assert ends_of(last, "stalls")["deal", "work[0]"] > 0 and result["outputs"] == []


def test_depths_and_failed_attempts_are_exact_where_nothing_runs_at_once(fpga, write):
    source = f"""{PRAGMA}
    typedef struct {{ int value; float weight; }} Item;
    channel Item lanes[2][2] __attribute__((depth(8)));
    bool offer(int lane, Item item) {{ return write_channel_nb_intel(lanes[1][lane], item); }}
    kernel void fill() {{
      #pragma ivdep
      for (int i = 0; i < 13; ++i) offer(i >= 10, (Item){{i, 1}});
    }}
    kernel void take(global int* out, int n) {{
      for (int i = 0; i < n; ++i) {{
        bool valid;
        Item item = read_channel_nb_intel(lanes[1][0], &valid);
        if (!valid) return;
        out[0] += item.value;
      }}
    }}"""
    takes = [{"kernel": "take", "args": {"n": n}} for n in (3, 99)]
    launch = {"source": write("lanes.cl", source), "args": {"out": 1}, "expect": {"out": [28]}}
    result = fpga.request("opencl/profile", launch | {"kernels": [{"kernel": "fill"}, *takes]})
    assert result["outputs"][0]["comparison"]["mismatched"] == 0
    (snapshot,) = result["design"]["snapshots"]
    ends = [("fill", "lanes[1][0]"), ("fill", "lanes[1][1]"), ("take", "lanes[1][0]")]
    for field, values in {
        "items": [8, 3, 8],
        "stalls": [2, 0, 1],
        "averageDepth": [4.5, None, 4.5],
        "greatestDepth": [8, 3, 8],
    }.items():
        assert ends_of(snapshot, field) == dict(zip(ends, values, strict=True)), field


def test_kernels_that_never_end_are_seen_at_intervals_and_at_the_time_out(fpga, write):
    source = f"""{PRAGMA}
    channel int ticks, never;
    {AUTORUN} kernel void clock() {{ write_channel_intel(ticks, 1); }}
    kernel void poller(global int* out) {{
      for (bool stop = false; !stop;) out[0] = read_channel_nb_intel(never, &stop);
    }}
    kernel void counter(global int* total) {{ for (;;) total[0] += read_channel_intel(ticks); }}
    kernel void stopper() {{ write_channel_intel(never, 1); }}"""
    kernels = [{"kernel": name, "queue": name} for name in ("poller", "counter")]
    launch = {"source": write("endless.cl", source), "kernels": kernels}
    launch |= {"args": {"out": 1, "total": 1}, "every": 0.01, "watch": True}
    ask = {"source": launch["source"]}

    def counted():
        snapshot = fpga.request("opencl/snapshot", ask)["snapshot"]
        polls = ends_of(snapshot, "stalls")["poller", "never"]
        return ends_of(snapshot)["counter", "ticks"] if polls else 0

    profile = fpga.start("opencl/profile", launch)
    assert eventually(counted)
    before = counted()
    assert eventually(lambda: counted() > before)
    fpga.request("opencl/snapshot", ask | {"end": True})
    result = profile.result(PATIENCE)["result"]
    assert result["findings"] == [] and "had not finished" in result["caveats"][0]
    last = result["design"]["snapshots"][-1]
    assert "interval" in [snapshot["cause"] for snapshot in result["design"]["snapshots"]]
    assert executions(last, "clock", 4) >= ends_of(last)["clock", "ticks"] > 0

    result = fpga.request("opencl/profile", launch | {"watch": False, "timeout": 1})
    assert [finding["rule"] for finding in result["findings"]] == ["timeout"] * 2
    assert result["findings"][0]["message"].startswith("poller keeps trying to read never")
    assert "stopper has written 0 items to never, and was not launched" in str(result["findings"])
    assert result["design"]["snapshots"][-1]["cause"] == "timeout"


def test_a_design_of_autorun_kernels_alone_is_watched_for_a_while(fpga, write):
    source = f"""{PRAGMA}
    channel int c;
    {AUTORUN} kernel void source() {{ write_channel_intel(c, 1); }}
    {AUTORUN} kernel void sink() {{ read_channel_intel(c); }}"""
    result = fpga.request("opencl/profile", {"source": write("alone.cl", source), "duration": 0.1})
    (snapshot,) = result["design"]["snapshots"]
    assert (snapshot["cause"], result["findings"]) == ("ended", [])
    assert min(ends_of(snapshot).values()) > 0


def test_the_terminal_and_the_page_show_snapshots_taken_from_the_keyboard(emulator, tmp_path):
    page_file, saved = tmp_path / "page.html", tmp_path / "result.json"
    flags = ["--watch", "--html", page_file, "--output", saved]
    printed = clscope("profile", RUN_FILE, *flags, input="l\n", env=emulator).stdout
    for text in ["800 items have been read", "scale[1] writes", "stalls*", "* on the emulator"]:
        assert text in printed
    assert json.loads(saved.read_text())["design"]["snapshots"][-1]["launches"] == 2

    with chromium() as browser:
        page = new_page(browser)
        page.goto(page_file.as_uri())
        channels = card(page, "Channels")
        expect(channels).to_contain_text("Stalls (emulator)")
        expect(channels.locator("td.is-bar")).to_have_text(["200"] * 8)
        page.get_by_role("button", name="Show 1").click()
        expect(channels.locator("td.is-bar")).to_have_text(["100"] * 8)
        expect(card(page, "Items through the design")).to_contain_text("200 written")
        expect(card(page, "Lines of scale")).to_contain_text("scale[1]")
        expect(card(page, "Intel's counters")).to_contain_text("CL_INVALID_DEVICE")


def test_a_saved_source_is_profiled_from_its_binary(emulator, built, write):
    def profile(source, binary, **run):
        flags = ["--arg=in=20:range", "--arg=out=20", "--arg=n=20", "--binary", built / binary]
        return clscope_json("profile", source, *flags, env=emulator, **run)

    result = profile(SOURCE, "counted.aocx")
    assert ends_of(result["design"]["snapshots"][-1]) == moved(10)
    assert result["time"]["samplesNs"] == [] and result["countingNs"] > 0

    edited = write("edited.cl", SOURCE.read_text().replace("3 * x", "4 * x"))
    assert "another version" in profile(edited, "counted.aocx", status=2)["error"]["cause"]
    result = clscope_json("run", RUN_FILE, "--binary", built / "plain.aocx", env=emulator)
    assert result["outputs"][0]["preview"][:3] == ["0", "-3", "6"]


@pytest.mark.parametrize(
    ("method", "launch", "cause"),
    [
        ("sanitize", {}, "cannot run alone"),
        ("tune", {}, "FPGA design"),
        ("run", {"kernels": [{"kernel": "scale"}]}, "starts by itself"),
    ],
)
def test_what_cannot_be_done_with_a_design_is_refused(fpga, method, launch, cause):
    failure = fpga.failure(f"opencl/{method}", {"source": RUN_FILE} | launch)
    assert failure["blame"] == "input" and cause in failure["cause"]


def test_the_saved_source_replaces_no_other_and_must_compile(fpga, write):
    source = write("pipeline.cl", SOURCE.read_text())
    failure = fpga.failure("opencl/instrument", {"source": source, "saveSource": source})
    assert "is not a rewritten source" in failure["cause"]
    assert source.read_text() == SOURCE.read_text()
    broken = write("broken.cl", '#include "absent.h"\n' + SOURCE.read_text())
    failure = fpga.failure("opencl/instrument", {"source": broken, "saveSource": f"{broken}.out"})
    assert "absent.h" in failure["cause"]
