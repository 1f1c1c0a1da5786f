"""Debian's Chromium, driven by Playwright."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 180_000
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
expect.set_options(timeout=PATIENCE_MS)

# Something to trace. Its argument is the number of launches.
APPLICATION = """
import sys, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
source = "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }"
kernel = cl.Program(queue.context, source).build(cache_dir=False).twice
data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytearray(256))
for i in range(int(sys.argv[1])):
    event = kernel(queue, (64,), None, data)
    if i % 100 == 0:
        event.wait()
queue.finish()
"""


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is not on the PATH; ./dev test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


def new_page(browser, width=1280, height=900, **options):
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(PATIENCE_MS)
    return page


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title, exact=True))


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
