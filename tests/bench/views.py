"""Whether the profile's views tell apart kernels that differ in known ways. Meant for a GPU."""

from bench import row
from support import EXAMPLES, ROOT
from support.client import Client

PATTERNS = ROOT / "tests/kernels/patterns.cl"


def show(what, result, text=None):
    units = result["executionUnits"]
    busy = sum(unit["busy"] for unit in units["units"]) / units["span"] / len(units["units"])
    figures = f"{result['time']['medianNs'] / 1e3:.0f} us, units {busy:.0%} busy"
    for access in (a for a in result["accesses"] if a["text"] == text):
        (latency,) = (site["mean"] for site in result["latency"]["sites"] if site["text"] == text)
        figures += f", {access['transactions']:.0f} transactions, latency {latency:.0f} ticks"
    row(what, f"{figures}. {result['verdict']['limit']}")


def main():
    with Client() as server:
        server.initialize()

        def profile(source, size, **more):
            return server.request("opencl/profile", {"source": source, "global": size} | more)

        n = 1 << 22
        for stride in 1, 32:
            args = {"in": n * stride, "out": n, "stride": stride}
            result = profile(PATTERNS, [n], kernel="copy", args=args)
            show(f"copy, stride {stride}", result, "in[get_global_id(0) * stride]")
        for pad in 1, 0:
            result = profile(
                EXAMPLES / "transpose.cl", [4096] * 2, defines={"TILE": 32, "PAD": pad}
            )
            show(f"transpose, padding {pad}", result, "tile[x][y]")
        for rounds in 10, 100000:
            result = profile(PATTERNS, [n], kernel="tail", args={"v": n, "rounds": rounds})
            show(f"last group of {rounds} rounds", result)
