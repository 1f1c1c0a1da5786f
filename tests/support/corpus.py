"""darktable's and pyFAI's sources, each with the options that make it compile."""

from support.packages import cached, darktable, pyfai

# Stands in for the double-word arithmetic that pyFAI takes from another package.
DOUBLE_WORD = """
static inline float2 dw_plus_fp(float2 a, float b) { return (float2)(a.x + b, a.y); }
static inline float2 dw_plus_dw(float2 a, float2 b) { return a + b; }
static inline float2 dw_times_dw(float2 a, float2 b) { return a * b.x; }
static inline float2 dw_div_dw(float2 a, float2 b) { return a / b.x; }
static inline float2 fp_times_fp(float a, float b) { return (float2)(a * b, 0.0f); }
"""

# The files that pyFAI puts in front of each of these.
PYFAI_PRELUDES = {
    "ocl_azim_CSR.cl": ["preprocess.cl"],
    "ocl_azim_LUT.cl": ["preprocess.cl"],
    "ocl_histo.cl": ["preprocess.cl"],
    "peak_finder.cl": ["preprocess.cl", "ocl_azim_CSR.cl"],
    "peakfinder8.cl": ["preprocess.cl", "ocl_azim_CSR.cl", "peak_finder.cl"],
}


def pyfai_options(name, group=64, pixels=1024, bins=16):
    def fill(folder):
        folder.mkdir()
        (folder / "for_eclipse.h").write_text("")
        (folder / "doubleword.cl").write_text(DOUBLE_WORD)

    shims = cached("pyfai-shims", fill)
    sizes = {"NIMAGE": pixels, "SIZE": pixels, "POS_SIZE": 8 * pixels, "NBINS": bins, "BINS": bins}
    preludes = [shims / "doubleword.cl"] + [pyfai() / one for one in PYFAI_PRELUDES.get(name, [])]
    return {
        "defines": sizes | {"WORKGROUP_SIZE": group, "NLUT": 8, "ON_CPU": 0, "EPS": "1e-7f"},
        "includes": [str(shims)],
        "preludes": [str(path) for path in preludes],
    }


def programs():
    """The parameters of a request for each file."""
    return [{"source": str(path)} for path in sorted(darktable().glob("*.cl"))] + [
        {"source": str(path)} | pyfai_options(path.name) for path in sorted(pyfai().glob("*.cl"))
    ]
