"""The report page: making it, opening it for a long file, and zooming a long trace."""

import statistics
import sys
import tempfile
from pathlib import Path

from bench import interleaved, row
from support.browser import APPLICATION, chromium, new_page, open_tab
from support.client import clscope

# Resolves, with the page's own clock, once the next frame has been drawn.
PAINTED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)
OPEN_SOURCE = f"""async () => {{
  const opened = await {PAINTED};
  document.getElementById("tab-1").click();
  return [opened, await {PAINTED}];
}}"""
ZOOM = f"""async () => {{
  const canvas = document.querySelector("canvas"), frames = [];
  for (let i = 0; i < 120; i++) {{
    const before = performance.now();
    canvas.dispatchEvent(new WheelEvent("wheel", {{ deltaY: i < 60 ? -30 : 30, clientX: 700 }}));
    frames.push(await {PAINTED} - before);
  }}
  return frames;
}}"""


def long_kernel(lines):
    body = "".join(f"  x = x * {i}.5f + data[i]; // step {i}\n" for i in range(lines - 4))
    start = "kernel void chain(global float* data) {\n  size_t i = get_global_id(0); float x = 0;\n"
    return f"{start}{body}  data[i] = x;\n}}\n"


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        source, saved, html = (Path(scratch) / name for name in ("a.cl", "a.json", "a.html"))
        source.write_text(long_kernel(3000))
        clscope("profile", source, "--global=256", "--arg=data=256", "--timeout=500", "-o", saved)
        [making] = interleaved([lambda: clscope("report", saved, "--html", html)], 5)
        row("making the page of a 3,000-line profile", f"{making * 1000:.0f} ms")

        times = []
        for _ in range(5):
            page = new_page(browser)
            page.goto(html.as_uri())
            times.append(page.evaluate(OPEN_SOURCE))
            page.close()
        summary, both = map(statistics.median, zip(*times, strict=True))
        figures = f"summary at {summary:.0f} ms, source at {both:.0f} ms"
        row("opening it", figures, "under 1 s", both < 1000)

        clscope("trace", "--html", html, "--", sys.executable, "-c", APPLICATION, 100_000)
        page = new_page(browser)
        page.goto(html.as_uri())
        open_tab(page, "Timeline")
        frames = sorted(page.evaluate(ZOOM))
        figures = f"median frame {statistics.median(frames):.1f} ms, slowest {frames[-1]:.0f} ms"
        row("zooming a trace of 100,000 launches", figures)
