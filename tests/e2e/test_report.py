"""The report page, made from real results and looked at in a real browser."""

import csv
import io
import json
import sys

import pytest
from playwright.sync_api import expect

from support import EXAMPLES
from support.browser import APPLICATION, card, chromium, new_page, open_tab
from support.client import clscope

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page that a command saves. No page may raise an error or fetch anything."""
    page = new_page(browser)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))

    def show_page(command, *arguments, status=0):
        clscope(command, "--html", tmp_path / "page.html", *arguments, status=status)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show_page
    page.close()
    assert not faults


def export(page, title):
    with page.expect_download() as download:
        card(page, title).get_by_role("button", name="as CSV").click()
    return list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_a_run_shows_its_time_and_marks_wrong_outputs(show, write):
    source = write(
        "ramp.cl",
        """kernel void ramp(global float* out) {
          size_t i = get_global_id(1) * 16 + get_global_id(0);
          out[i] = i == 2 ? -1.0f : i;
        }""",
    )
    launch = ["--global=16,16", "--arg=out=256:zeros", "--expect=out=256:range", "--repeat=7"]
    page = show("run", source, *launch, status=1)

    expect(page.locator(".banner")).to_contain_text("wrong values in out")
    expect(page.locator(".figures > div").first).to_contain_text("measured")
    expect(card(page, "Timing distribution").locator("svg rect").first).to_be_attached()
    expect(page.locator(".elements .wrong")).to_have_text("2 ✗ -1")
    assert page.get_by_alt_text("out as an image").evaluate("image => image.naturalWidth") == 16

    timing = card(page, "Timing distribution")
    timing.get_by_role("button", name="Table").click()
    timing.get_by_role("button", name="Time", exact=True).click()
    expect(timing.locator("th[aria-sort=descending]")).to_have_text("Time")
    header, *rows = export(page, "Timing distribution")
    times = [int(time) for _, time in rows]
    assert header == ["Launch", "Time (ns)"]
    assert len(times) == 7 and times == sorted(times, reverse=True)


def test_text_stays_text_in_the_page_and_in_csv(show, write):
    formula = '=HYPERLINK("a", "b")'
    source = write(
        "é <b>/a&amp;.cl",
        b"\xef\xbb\xbf// caf\xe9 " + f"{MARKUP}\r\n#error {formula} {MARKUP}\r\n".encode(),
    )
    page = show("build", source, status=1)

    expect(page.locator("article.finding").first).to_contain_text(MARKUP)
    assert page.locator("img, b").count() == 0
    assert export(page, "Findings")[1][2:] == [f"{source}:2", f"'{formula} {MARKUP}"]
    page.get_by_role("button", name="a&amp;.cl:2").first.click()
    expect(page.get_by_role("option", selected=True).last).to_contain_text("#error")
    expect(page.locator("#line-1 code")).to_have_text(f"// caf\ufffd {MARKUP}")


def test_a_failure_gets_a_page_but_bad_usage_spares_the_old_one(show, write, tmp_path):
    source = write("endless.cl", "kernel void spin(volatile global int* x) { while (1) x[0]++; }")
    page = show("run", source, "--global=1", "--arg=x=1", "--timeout=2", status=1)
    expect(page.locator(".banner.bad")).to_contain_text("Fix")

    before = (tmp_path / "page.html").read_bytes()
    clscope("run", source, "--kernel=other", "--html", tmp_path / "page.html", status=2)
    assert (tmp_path / "page.html").read_bytes() == before


@pytest.mark.parametrize("flag", ["--html", "--output"])
def test_a_forgotten_file_name_does_not_cost_a_source(write, flag):
    first, second = write("a.cl", "// precious"), write("b.cl", "kernel void b() {}")
    assert "would replace" in clscope("build", flag, first, second, status=2).stderr
    assert first.read_text() == "// precious"


def test_a_saved_result_is_shown_even_without_its_source(show, write, tmp_path):
    source = write("gone.cl", "kernel void fill(global int* x) { x[0] = 1; }")
    clscope("run", source, "--global=1", "--arg=x=1", "--repeat=1", "-o", tmp_path / "saved.json")
    source.unlink()
    page = show("report", tmp_path / "saved.json")
    open_tab(page, "Source")
    expect(page.locator(".listing")).to_contain_text("No such file")

    cut = json.loads((tmp_path / "saved.json").read_text())
    del cut["time"]
    page = show("report", write("cut.json", json.dumps(cut)))
    expect(page.locator(".banner.bad")).to_contain_text("cannot be shown")


def test_the_request_prefers_the_text_that_it_is_given(server, write):
    source = write("kernel.cl", "// on disk")
    result = {"method": "opencl/build", "findings": [{"file": source, "line": 1}]}
    assert "// on disk" in server.request("opencl/report", {"result": result})["html"]
    given = {"result": result, "sources": {str(source): "// as run", "/other.cl": "// unrelated"}}
    html = server.request("opencl/report", given)["html"]
    assert "// as run" in html and "// on disk" not in html and "// unrelated" not in html


def test_a_result_cannot_pull_a_private_file_into_the_page(server, write):
    finding = {"file": write("id_rsa", "the private key"), "line": 1}
    result = {"method": "opencl/build", "findings": [finding]}
    assert "the private key" not in server.request("opencl/report", {"result": result})["html"]


@pytest.mark.parametrize(
    ("result", "cause"),
    [([1], "not a result"), ({"method": "opencl/run", "format": 99}, "format 99")],
)
def test_what_is_not_a_result_is_refused(server, result, cause):
    assert cause in server.failure("opencl/report", {"result": result})["cause"]


def test_the_theme_follows_the_system_and_the_switch(show):
    page = show("devices")
    expect(page.locator(".properties").first).to_contain_text("Compute units")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 27)")
    page.get_by_role("button", name="light and dark").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")


def test_a_profile_of_a_long_file_works_by_keyboard(show, write):
    kernel = """kernel void gather(global const float* in, global float* out) {
      size_t i = get_global_id(0);
      float sum = 0;
      if (i % 2)
        for (int k = 0; k < 50; k++)
          sum += in[i * 32 + k];
      out[i] = sum;
    }"""
    source = write("long.cl", "/* a comment\n" + "  of many lines\n" * 2998 + "*/\n" + kernel)
    page = show("profile", source, "--global=256", "--local=64", "--arg=in=9000", "--arg=out=256")
    expect(page.locator(".culprits li").first).to_contain_text("sum += in[i * 32 + k];")
    for title in ("Instruction mix", "Timing distribution", "Roofline"):
        expect(card(page, title).locator("svg")).to_be_visible()

    page.get_by_role("tab", name="Summary").press("ArrowRight")
    hottest, branch = page.locator("#line-3006"), page.locator("#line-3004")
    expect(hottest).to_be_in_viewport()
    expect(hottest.locator(".gutter").nth(1)).to_have_text("6.4k")
    expect(hottest.locator(".trouble")).to_contain_text("×")
    expect(branch.locator(".trouble")).to_have_text("100%")
    expect(page.locator("#line-2999 .comment")).to_have_text("of many lines")
    assert page.locator(".line").count() < 500
    page.get_by_role("listbox").press("Home")
    expect(page.locator("#line-1")).to_be_in_viewport()
    page.keyboard.press("n")
    expect(page.locator(".details")).to_contain_text("6,400 executions")

    open_tab(page, "Threads")
    for title in ("Execution Units", "Threads per Time", "Ticks per Thread", "Latency"):
        expect(card(page, title).locator("svg rect").first).to_be_attached()
    for name, title in (("Counts", "Branches"), ("Outputs", "Output out"), ("Launch", "Launch")):
        open_tab(page, name)
        expect(card(page, title)).to_be_visible()


def test_a_race_is_shown_with_its_other_access(show, write):
    source = write(
        "race.cl",
        """kernel void race(global int* out, local int* shared) {
          shared[get_local_id(0)] = get_local_id(0);
          out[get_global_id(0)] = shared[7 - get_local_id(0)];
        }""",
    )
    launch = ["--global=8", "--local=8", "--arg=out=8", "--arg=shared=8"]
    page = show("sanitize", source, *launch, status=1)
    race = page.locator("article.finding", has_text="data-race").first
    expect(race).to_contain_text("shared[get_local_id(0)] =")
    expect(race).to_contain_text("shared[7 - get_local_id(0)]")


def test_assembly_follows_the_selected_line(show):
    page = show("analyze", EXAMPLES / "matmul.cl", "--assembly")
    expect(card(page, "Occupancy").locator(".taken").first).to_be_visible()
    expect(card(page, "Proofs")).to_contain_text("data-race")
    open_tab(page, "Source")
    page.locator("#line-22").click()
    marked = page.get_by_label("Assembly").get_by_role("option", selected=True)
    expect(marked.filter(has_text="s_barrier").first).to_be_attached()


def test_the_landscape_and_a_comparison(show, write, tmp_path):
    source = write("fill.cl", "kernel void fill(global int* x) { x[get_global_id(0)] = V / 3; }")
    launch = [source, "--global=64", "--local=8", "--arg=x=64:zeros"]
    page = show("tune", *launch, "--sweep=V=1,2,3", "--exhaustive")
    expect(card(page, "Landscape").locator("svg")).to_contain_text("wrong")
    expect(card(page, "Variants that could not win")).to_contain_text("V=3")

    for value in "13":
        clscope("run", *launch, f"-DV={value}", "--repeat=9", "-o", tmp_path / f"{value}.json")
    page = show("compare", tmp_path / "1.json", tmp_path / "3.json")
    expect(page.locator(".figures")).to_contain_text("Speed-up")
    assert export(page, "Changed settings")[1] == ["defines.V", "1", "3"]


def test_the_timeline_zooms_and_names_a_launch(show, write):
    page = show("trace", "--", sys.executable, write("app.py", APPLICATION), 3)
    expect(card(page, "Kernels")).to_contain_text("twice")
    open_tab(page, "Host")
    expect(card(page, "API calls")).to_contain_text("clEnqueueNDRangeKernel")

    open_tab(page, "Timeline")
    whole = page.locator(".extent").inner_text()
    picture = page.locator("canvas").screenshot()
    for key in ["ArrowDown"] * page.locator(".lanes li").count() + ["n", "Enter"]:
        page.locator("canvas").press(key)
    expect(page.locator(".details")).to_contain_text("--capture twice:")
    expect(page.locator(".extent")).not_to_have_text(whole)
    assert page.locator("canvas").screenshot() != picture
    page.keyboard.press("0")
    expect(page.locator(".extent")).to_have_text(whole)


def test_an_fpga_design_is_drawn(show, write):
    source = write(
        "design.cl",
        """#pragma OPENCL EXTENSION cl_intel_channels : enable
        channel float4 samples __attribute__((io("adc"))), link[3] __attribute__((depth(16)));
        channel int lost;
        kernel void feed() { write_channel_intel(link[0], read_channel_intel(samples)); }
        __attribute__((max_global_work_dim(0), autorun, num_compute_units(2))) kernel void stage() {
          int id = get_compute_id(0);
          write_channel_intel(link[id + 1], read_channel_intel(link[id]));
        }
        kernel void drain() { write_channel_intel(lost, read_channel_intel(link[2]).x); }""",
    )
    graph = card(show("analyze", source), "Kernels and channels")
    boxes = ["adcport", "feed", "stageautorun × 2", "drain", "link[3]float4, depth 16", "no reader"]
    expect(graph.locator(".box")).to_have_text(boxes)
    expect(graph.locator(".arrow.alert")).to_have_text(["lostint"])
    expect(graph.locator(".arrow")).to_have_count(6)
