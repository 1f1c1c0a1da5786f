import re

import pytest

from support import EXAMPLES, ROOT
from support.client import clscope
from support.drivers import DRIVERS, server_on

# Each line's comment is Python for how often work-item g runs it.
CONTROL = """int twice(int v) {
  if (v > 5)                          // g % 3 == 1
    return v;                         // g % 3 == 1 and g > 5
  return 2 * v;                       // g % 3 == 1 and g <= 5
}
kernel void k(global int* out, int n) {
  int g = get_global_id(0), sum = 0;  // 1
  if (g >= n)                         // 1
    return;                           // g >= 50
  for (int i = 0; i < g; i++) {       // g < 50 and min(g, 7) + 1
    if (i == 7)                       // g < 50 and min(g, 8)
      break;                          // 7 < g < 50
    if (i % 2)                        // g < 50 and min(g, 7)
      continue;                       // g < 50 and min(g, 7) // 2
    sum += i;                         // g < 50 and (min(g, 7) + 1) // 2
  }
  switch (g % 3) {                    // g < 50
  case 1:
    sum += twice(g);                  // g < 50 and g % 3 == 1
  case 2:
    sum++;                            // g < 50 and g % 3 > 0
    break;                            // g < 50 and g % 3 > 0
  default:
    goto store;                       // g < 50 and g % 3 == 0
  }
  do                                  // g < 50 and g % 3 > 0
    sum += 10;                        // g < 50 and g % 3 and max(g // 4, 1)
  while ((g -= 4) >= 4);              // g < 50 and g % 3 and max(g // 4, 1)
store:
  out[get_global_id(0)] = sum;        // g < 50
}
""".replace("// g % 3 == 1", "// g < 50 and g % 3 == 1")

PATTERNS = ROOT / "tests/kernels/patterns.cl"


@pytest.fixture(scope="module", params=DRIVERS)
def device(request):
    with server_on(request.param) as server:
        yield server


def profile(server, source, **launch):
    return server.request("opencl/profile", {"source": source, "repeat": 1} | launch)


def test_counts_equal_those_worked_out(device, write):
    args = {"out": 64, "n": 50}
    result = profile(device, write("k.cl", CONTROL), args=args, local=[16], **{"global": [64]})
    expected = {
        number: sum(eval(formula[1], {"g": g}) for g in range(64))
        for number, line in enumerate(CONTROL.splitlines(), 1)
        if (formula := re.search(" // (.*)", line))
    }
    assert {line["line"]: line["executions"] for line in result["lines"]} == expected
    assert result["totals"]["bytesWritten"] == {"global": 4 * 50}


def test_matmul(device):
    result = profile(device, EXAMPLES / "matmul.cl", args={"n": 64})
    assert result["totals"]["floatOperations"] == 2 * 64**3
    assert result["totals"]["bytesRead"] == {"global": 8 * 64**3 // 16, "local": 8 * 64**3}
    assert [loop["iterations"] / loop["entries"] for loop in result["loops"]] == [4, 16]
    assert result["verdict"]["lines"][0]["line"] == 24
    assert sum(unit["groups"] for unit in result["executionUnits"]["units"]) == 16
    assert result["threadsPerTime"]["origin"] == result["latency"]["origin"] == "measured"
    assert {site["line"] for site in result["latency"]["sites"]} == {20, 21, 22, 24, 26}


def test_local_memory_at_a_constant_address(device, write):
    source = write(
        "k.cl", "kernel void k(global int* v) { volatile local int t[2]; t[1] = 1; *v = t[1]; }"
    )
    result = profile(device, source, args={"v": 1}, **{"global": [1]})
    assert result["totals"]["bytesWritten"] == {"global": 4, "local": 4}


def test_counts_pass_32_bits(server, write):
    source = write(
        "k.cl", "kernel void k(global int* v, int n) {\nfor (int i = 0; i < n; i++)\nv[0];\n}"
    )
    result = profile(server, source, args={"v": 1, "n": 1 << 23}, **{"global": [1024]})
    assert result["loops"][0]["iterations"] == 1 << 33


@pytest.mark.parametrize(("label", "rounds"), [("", 1), ("if (++round < 3) goto again;", 3)])
def test_counts_that_share_a_word_stay_apart(server, write, label, rounds):
    text = f"""kernel void k(global int* v, int n) {{ int i = get_global_id(0), round = 0;
      {"again:;" if label else ""}
      if (i < n) v[0];
      if (i % 4 == 0) v[0];
      if (i > 6) v[0];
      {label} }}"""
    n = 1 << 24
    launch = {"global": [n], "local": [256], "args": {"v": 1, "n": n}, "repeat": 1}
    branches = profile(server, write("k.cl", text), **launch)["branches"]
    assert [branch["taken"] / rounds for branch in branches[:3]] == [n, n / 4, n - 7]


@pytest.mark.parametrize(("stride", "transactions"), [(1, 4), (2, 8), (32, 32)])
def test_coalescing(server, stride, transactions):
    args = {"in": 4096 * stride, "out": 4096, "stride": stride}
    result = profile(server, PATTERNS, kernel="copy", args=args, **{"global": [4096]})
    (read,) = (access for access in result["accesses"] if not access["write"])
    assert (read["transactions"], read["idealTransactions"]) == (transactions, 4)
    assert ("scattered access" in result["verdict"]["lines"][0]["message"]) == (stride > 1)


@pytest.mark.parametrize(("pad", "passes"), [(0, 32), (1, 1)])
def test_bank_conflicts(server, pad, passes):
    result = profile(server, EXAMPLES / "transpose.cl", defines={"TILE": 32, "PAD": pad})
    (read,) = (access for access in result["accesses"] if access["text"] == "tile[x][y]")
    assert read["transactions"] == passes
    assert ("bank conflicts" in result["verdict"]["limit"]) == (pad == 0)


def test_only_a_branch_within_a_warp_splits_it(server):
    launch = {"kernel": "branches", "args": {"v": 512}, "global": [512], "local": [64]}
    within, between = profile(server, PATTERNS, **launch)["branches"]
    assert within["taken"] == between["taken"] == 256
    assert (within["warpSplits"], between["warpSplits"]) == (within["warpVisits"], 0)


def test_views_with_no_clock(device):
    launch = {
        "kernel": "tail",
        "args": {"v": 32768, "rounds": 30000},
        "global": [32768],
        "local": [32],
    }
    result = profile(device, PATTERNS, noClock=True, **launch)
    views = ["executionUnits", "ticksPerThread", "threadsPerTime", "latency"]
    assert [result[view]["origin"] for view in views] == [
        "modelled",
        "counted",
        "counted",
        "modelled",
    ]
    durations = [bin["value"] for bin in result["ticksPerThread"]["durations"]]
    assert (durations[0], durations[-1], sum(durations)) == (1023, 1, 1024)
    assert result["threadsPerTime"]["active"] and result["latency"]["sites"]


def test_terminal_output():
    printed = clscope("profile", EXAMPLES / "reduction.cl").stdout
    headings = re.findall(r"^(\w[\w ]+) \(", printed, re.MULTILINE)
    assert headings == [
        "Verdict",
        "Roofline",
        "Lines",
        "Branches",
        "Memory",
        "Execution units",
        "Ticks per thread",
        "Threads per time",
        "Latency",
    ]
