"""Intel's FPGA dialect, and the checks of channels. A line that ends in `//! RULE` must have that
finding, and no other line may have an error or a warning."""

import json
import re

import pytest

from support.drivers import server_on
from support.editing import Editor, covered, messages
from support.marks import assert_marked

PRAGMA = "#pragma OPENCL EXTENSION cl_intel_channels : enable\n"
AUTORUN = "__attribute__((max_global_work_dim(0), autorun)) kernel"

DESIGN = """
typedef struct { float samples[4]; int tag; } packet;
enum { SHALLOW = 2 };
#define COPIES 2
#define DECLARE(type, name) channel type name
channel int link[COPIES + 1] __attribute__((depth(2 * 8)));
channel packet packets __attribute__((depth(SHALLOW)));
DECLARE(float4, colours);

void send(channel float4 to, float grey) { write_channel_intel(to, grey); }

__attribute__((max_global_work_dim(0))) __attribute__((uses_global_work_offset(0)))
kernel void feed(global const int *__attribute__((buffer_location("DDR"))) restrict in, int n) {
  int __attribute__((register)) history[2] = {0};
  #pragma ivdep
  #pragma ii 1
  for (int i = 0; i < n; i++) write_channel_intel(link[0], __fpga_reg(in[i]) + history[i & 1]);
  mem_fence(CLK_CHANNEL_MEM_FENCE);
  packet first = {{0}, n};
  while (!write_channel_nb_intel(packets, first)) {}
  send(colours, n);
}

__attribute__((max_global_work_dim(0), autorun, num_compute_units(COPIES)))
kernel void stage() {
  size_t id = get_compute_id(0);
  while (1) {
    bool valid;
    int item = read_channel_nb_intel(link[id], &valid);
    if (valid) write_channel_intel(link[id + 1], item + 1);
  }
}

kernel void drain(global int *out, int n) {
  local int __attribute__((numbanks(2), bankwidth(4), memory("MLAB"))) seen[16];
  for (int i = 0; i < n; i++) out[i] = seen[i % 16] = read_channel_intel(link[COPIES]);
  out[n] = read_channel_intel(packets).tag + read_channel_intel(colours).x;
}
"""


def analyze(server, write, source, **params):
    return server.request("opencl/analyze", {"source": write("k.cl", source)} | params)


def check(server, write, source, **params):
    result = analyze(server, write, source, **params)
    assert_marked(source, result["findings"])
    return result


@pytest.fixture
def editor(tmp_path):
    with Editor() as editor:
        yield editor.start_in(tmp_path)


def test_a_design_is_understood(server, write):
    result = analyze(server, write, PRAGMA + DESIGN, options=["-Wall"])
    assert result["findings"] == []
    link, packets, colours = result["channels"]
    assert (link["shape"], link["depth"], link["line"], link["column"]) == ([3], 16, 7, 13)
    assert (packets["type"], packets["itemBytes"], packets["depth"]) == ("packet", 20, 2)
    assert [(end["kernel"], end["write"], end["blocking"]) for end in link["ends"]] == [
        ("feed", True, True),
        ("stage", False, False),
        ("stage", True, True),
        ("drain", False, True),
    ]
    assert [end["kernel"] for end in colours["ends"]] == ["feed", "drain"]
    kernels = [(one["autorun"], one["computeUnits"]) for one in result["kernels"]]
    assert kernels == [(False, []), (True, [2]), (False, [])]


def test_the_emulator_gets_the_text_as_written(write):
    # Its compiler crashes on a memory attribute of a local array.
    source = write("k.cl", PRAGMA + DESIGN.replace("local int", "int"))
    with server_on("fpga") as server:
        result = server.request("opencl/build", {"source": source})
    assert [one for one in result["findings"] if one["severity"] == "error"] == []


def test_older_names_and_a_profile_switch_the_dialect_on(server, write, editor):
    check(server, write, (PRAGMA + DESIGN).replace("_intel", "_altera"))
    check(server, write, "#pragma OPENCL EXTENSION cl_altera_channels : enable;" + DESIGN)
    check(server, write, DESIGN, profile="fpga")
    assert "'channel'" in analyze(server, write, DESIGN)["findings"][0]["message"]
    write("clscope.json", json.dumps({"profile": "intel-fpga"}))
    assert editor.open(write("k.cl", DESIGN)).diagnostics() == []


@pytest.mark.parametrize("profile", ["generic", "fpga"])
@pytest.mark.parametrize(
    "source",
    [
        """struct channel { int channel; };
        int pick(struct channel c, int channel) { return channel * c.channel; }
        kernel void k(global int *out) {
          int rows = 2, channel __attribute__((aligned(4))) = 1;
          channel += rows;
          struct channel c = {channel};
          out[0] = pick(c, channel);
        }""",
        """typedef uchar channel;
        channel dim(channel value) { channel less = value / 2; return less; }
        kernel void k(global channel *out) { out[0] = dim(out[0]); }""",
    ],
)
def test_channel_stays_an_ordinary_name(server, write, source, profile):
    assert check(server, write, source, profile=profile)["channels"] == []


def test_integers_of_any_width(server, write):
    source = """#include "ihc_apint.h"
    #pragma OPENCL EXTENSION cl_intel_arbitrary_precision_integers : enable
    typedef uint __attribute__((__ap_int(256))) wide;
    kernel void k(global int *out, global wide *all, int10_t start) {
      int table[8] = {0};
      uint3_t wraps = start + 100;
      uint4_t larger = 8;
      out[0] = table[wraps] + (all[0] >> 200);
      ap_uint<(4 > 2) + 2> narrow = start;
      ap_int<200> large = all[1];
      all[1] = all[0] * 3 + table[narrow] + large;
      out[1] = table[larger]; //! out-of-bounds
    }"""
    check(server, write, source)


MISTAKES = {
    "write_channel_intel(packets, 1);": "write_channel_intel",
    "read_channel_intel(n);": "read_channel_intel",
    "int wrong = link[0];": "wrong",
    "typedef int __attribute__((__ap_int(bits))) odd;": "bits",
    "channel int inner;": "channel",
    "read_channel_intel(link[missing]);": "missing",
}


@pytest.mark.parametrize("in_header", [False, True])
def test_the_editor_marks_mistakes_exactly(server, write, editor, in_header):
    declarations, kernels = (PRAGMA + DESIGN).split("void send", 1)
    write("channels.h", declarations)
    text = '#include "channels.h"\nchannel short own;\n' if in_header else declarations
    document = editor.open(write("k.cl", text + "void send" + kernels))
    assert document.diagnostics() == []
    for mistake, marked in MISTAKES.items():
        found = document.replace("out[n] =", mistake + " out[n] =").diagnostics()
        assert [covered(document.text, one["range"]) for one in found] == [marked]
        whole = analyze(server, write, document.text)["findings"]
        assert messages(found) == messages(whole)
        document.replace(mistake + " ", "")


def test_hover_completion_and_definition(write, editor):
    document = editor.open(write("k.cl", ""), PRAGMA + DESIGN.replace("out[n] =", "‸out[n] ="))

    def hover(at):
        return document.ask("hover", at)["contents"]["value"]

    def completions(typed):
        document.change(document.cursor, document.cursor, typed + "\n")
        found = document.ask("completion", f"(?<={re.escape(typed)})\nout")
        document.change(document.cursor, document.cursor + len(typed) + 1, "")
        return [item["label"].strip() for item in found["items"]]

    assert "channel int link[3]" in hover(r"link\[0")
    assert "packet read_channel_intel(channel packet)" in hover(r"read_channel_intel\(packets")
    assert "starts with the device" in hover("autorun")
    assert "queue between" in hover("channel int")
    assert "do not depend" in hover("ivdep")
    assert completions("read_ch")[0] == "read_channel_intel"
    assert completions("colo")[0] == "colours"
    assert set(completions("read_channel_intel(packets).")) == {"samples", "tag"}
    assert "num_compute_units" in completions("__attribute__((num_")
    assert "loop_coalesce" in completions("\n#pragma loop")
    [place] = document.ask("definition", r"packets\)\.tag")
    assert covered(document.text, place["range"]) == "packets"


FAULTY = {
    "no reader": """kernel void k() { write_channel_intel(a, 1); } //! channel-ends""",
    "no writer": "kernel void k(global int *o) { *o = read_channel_intel(a); } //! channel-ends",
    "two writers": """kernel void one() { write_channel_intel(a, 1); }
        kernel void two() { write_channel_intel(a, 2); } //! channel-ends
        kernel void k(global int *o) { *o = read_channel_intel(a); }""",
    "two readers through a helper": """int get(channel int c) {
            return read_channel_intel(c); } //! channel-ends
        kernel void feed() { write_channel_intel(a, 1); }
        kernel void one(global int *o) { *o = get(a); }
        kernel void two(global int *o) { *o = get(a); }""",
    "copies share a channel": f"""kernel void feed() {{ write_channel_intel(a, 1); }}
        __attribute__((num_compute_units(2))) {AUTORUN} void stage() {{
            read_channel_intel(a); }} //! channel-ends""",
    "an element has no writer": """kernel void feed() {
            for (int i = 0; i < 3; i++) write_channel_intel(row[i], i); }
        kernel void k(global int *o) { for (int i = 0; i < 4; i++)
            o[i] = read_channel_intel(row[i]); } //! channel-ends""",
    "a chain runs off its array": f"""kernel void feed() {{ write_channel_intel(row[0], 1); }}
        __attribute__((num_compute_units(4))) {AUTORUN} void stage() {{
            int id = get_compute_id(0), x = read_channel_intel(row[id]);
            write_channel_intel(row[id + 1], x); }} //! channel-ends""",
    "autorun with an argument": f"{AUTORUN} void k(int n) {{}} //! autorun-kernel",
    "autorun alone": "__attribute__((autorun)) kernel void k() {} //! autorun-kernel",
    "autorun in groups of three": """__attribute__((autorun))
        __attribute__((reqd_work_group_size(3, 1, 1))) //! autorun-kernel
        kernel void k() {}""",
    "each waits for the other": f"""kernel void ask(global int *o, int n) {{
            for (int i = 0; i < n; i++) {{
                o[i] = read_channel_intel(b); //! channel-deadlock
                write_channel_intel(a, i); }} }}
        {AUTORUN} void echo() {{ while (1) write_channel_intel(b, read_channel_intel(a)); }}""",
    "all the reads come first": f"""kernel void ask(global int *o) {{
            for (int i = 0; i < 8; i++) o[i] = read_channel_intel(b); //! channel-deadlock
            for (int i = 0; i < 8; i++) write_channel_intel(a, i); }}
        {AUTORUN} void echo() {{ write_channel_intel(b, read_channel_intel(a)); }}""",
    "a ring of copies": f"""__attribute__((num_compute_units(4)))
        {AUTORUN} void ring() {{
            int id = get_compute_id(0);
            while (1) {{ int x = read_channel_intel(row[id]); //! channel-deadlock
                write_channel_intel(row[(id + 1) % 4], x); }} }}""",
    "too few items": """kernel void feed() {
            for (int i = 0; i < 64; i++) write_channel_intel(a, i); }
        kernel void k(global int *o) { for (int y = 0; y < 8; y++) for (int x = 0; x < 9; x++)
            o[y * 9 + x] = read_channel_intel(a); } //! channel-balance""",
    "one item too many": """kernel void feed(int n) { for (int i = 0; i <= n; i++)
            write_channel_intel(a, i); } //! channel-balance
        kernel void k(global int *o, uint n) {
            for (uint i = 0; i < n; i++) o[i] = read_channel_intel(a); }""",
    "a race beside a channel": """kernel void feed() {
            write_channel_intel(a, get_global_id(0)); }
        kernel void k(global int *o) { local int t[64]; int l = get_local_id(0);
            t[l] = read_channel_intel(a);
            o[get_global_id(0)] = t[63 - l]; } //! data-race""",
}

SOUND = {
    "a port of the board": """channel int port __attribute__((io("eth0")));
        kernel void k(global int *o) { *o = read_channel_intel(port); }""",
    "two calls in one kernel": """kernel void feed(int n) {
            if (n) write_channel_intel(a, 1); else write_channel_intel(a, 2); }
        kernel void k(global int *o) { *o = read_channel_intel(a); }""",
    "one copy has the end": f"""kernel void feed() {{ write_channel_intel(a, 1); }}
        __attribute__((num_compute_units(2, 2))) {AUTORUN} void grid() {{
            int id = get_compute_id(0) * 2 + get_compute_id(1);
            int x = id == 0 ? read_channel_intel(a) : read_channel_intel(row[id]);
            if (id < 3) write_channel_intel(row[id + 1], x); else write_channel_intel(b, x); }}
        kernel void k(global int *o) {{ *o = read_channel_intel(b); }}""",
    "kernels share an array": """kernel void one() { write_channel_intel(row[0], 1); }
        kernel void two() { write_channel_intel(row[1], read_channel_intel(row[0])); }
        kernel void k(global int *o) { *o = read_channel_intel(row[1]); }""",
    "the write comes first": f"""kernel void ask(global int *o, int n) {{
            for (int i = 0; i < n; i++) {{
                write_channel_intel(a, i); o[i] = read_channel_intel(b); }} }}
        {AUTORUN} void echo() {{ while (1) write_channel_intel(b, read_channel_intel(a)); }}""",
    "the first round does not read": f"""kernel void ask(int n) {{
            for (int i = 0; i < n; i++) write_channel_intel(a, i ? read_channel_intel(b) : 0); }}
        {AUTORUN} void echo() {{ while (1) write_channel_intel(b, read_channel_intel(a)); }}""",
    "a read that does not wait": f"""kernel void ask() {{ bool valid;
            write_channel_intel(a, read_channel_nb_intel(b, &valid)); }}
        {AUTORUN} void echo() {{ while (1) write_channel_intel(b, read_channel_intel(a)); }}""",
    "a ring that one copy starts": f"""__attribute__((num_compute_units(4)))
        {AUTORUN} void ring() {{
            int id = get_compute_id(0);
            if (id == 0) write_channel_intel(row[1], 0);
            while (1) write_channel_intel(row[(id + 1) % 4], read_channel_intel(row[id])); }}""",
    "loops of different shapes": """kernel void feed() { int i = 0;
            do { write_channel_intel(a, i); write_channel_intel(a, -i); } while (++i < 36); }
        kernel void k(global int *o) { for (int y = 8; y > 0; y--) for (int x = 0; x < 18; x += 2)
            o[y * 18 + x] = read_channel_intel(a); }""",
    "a filter": """kernel void feed(global int *in) {
            for (int i = 0; i < 64; i++) if (in[i]) write_channel_intel(a, i); }
        kernel void k() { for (int i = 0; i < 9; i++) read_channel_intel(a); }""",
    "one item for each launch": """kernel void feed(int x) { write_channel_intel(a, x); }
        kernel void k() { for (int i = 0; i < 9; i++) read_channel_intel(a); }""",
    "one item for each work-item": """kernel void feed(global int *in) {
            for (int i = 0; i < 2; i++) write_channel_intel(a, in[get_global_id(0)]); }
        kernel void k() { for (int i = 0; i < 9; i++) read_channel_intel(a); }""",
    "a token guards a buffer": f"""kernel void k(global int *total) {{
            write_channel_intel(a, get_global_id(0)); read_channel_intel(b);
            mem_fence(CLK_CHANNEL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            total[0] += get_global_id(0); }}
        {AUTORUN} void echo() {{ while (1) write_channel_intel(b, read_channel_intel(a)); }}""",
    "groups that extend one way": """__attribute__((max_work_group_size(1, 64, 1)))
        kernel void k(global int *o) { local int t[64];
            int x = get_global_id(0), y = get_global_id(1);
            t[y] = x; barrier(CLK_LOCAL_MEM_FENCE); o[x * 64 + y] = t[0]; }""",
    "an index from a channel": """kernel void feed() { write_channel_intel(a, 3); }
        kernel void k(global int *o) { int t[4] = {0}; *o = t[read_channel_intel(a)]; }""",
}


@pytest.mark.parametrize("name", [*FAULTY, *SOUND])
def test_checks(server, write, name):
    check(server, write, f"{PRAGMA}channel int a, b, row[4];\n{(FAULTY | SOUND)[name]}\n")


def test_a_deadlock_names_its_kernels_and_channels(server, write):
    source = f"{PRAGMA}channel int a, b;\n{FAULTY['each waits for the other']}"
    [finding] = analyze(server, write, source)["findings"]
    assert finding["message"] == (
        "this read must deadlock: `ask` waits for `b` before it writes `a`; "
        "`echo` waits for `a` before it writes `b`"
    )
    assert [note["line"] for note in finding["notes"]] == [6, 7]


def test_one_file_of_a_design_may_lack_the_other_ends(server, write):
    write("channels.h", PRAGMA + "channel int a, b;\n")
    check(server, write, '#include "channels.h"\nkernel void k() { write_channel_intel(a, 1); }')


def test_the_editor_completes_an_autorun_kernel(write, editor):
    document = editor.open(write("k.cl", PRAGMA + "__attribute__((autorun)) kernel void k() {}\n"))
    [problem] = document.diagnostics(until=bool)
    document.apply(document.fixes(problem)["Make it a single work-item"])
    assert editor.request("opencl/analyze", {"source": document.path})["findings"] == []


def test_the_editor_lets_one_work_item_set_local_memory(write, editor):
    source = """kernel void k(global int *out) {
      local int shared;
      int own;
      if (get_local_id(0) == 0) { shared = 1; own = 1; }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = shared + own;
    }"""
    write("clscope.json", json.dumps({"options": ["-Wall"]}))
    [message] = messages(editor.open(write("k.cl", source)).diagnostics())
    assert "'own'" in message
