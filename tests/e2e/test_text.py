from support.client import clscope


def test_text_is_what_the_command_line_prints(server):
    result = server.request("opencl/devices", {})
    assert server.request("opencl/text", {"result": result})["text"] == clscope("devices").stdout


def test_text_includes_the_findings(server, write):
    source = write("k.cl", "kernel void k(global int *x) { *x = typo; }")
    result = server.request("opencl/analyze", {"source": str(source)})
    assert f"{source}:1:37: error" in server.request("opencl/text", {"result": result})["text"]


def test_text_refuses_what_is_no_result(server):
    for result in ({}, {"method": "opencl/none"}, {"method": "opencl/run", "time": 1}, 7):
        assert server.failure("opencl/text", {"result": result})["blame"] == "input"
