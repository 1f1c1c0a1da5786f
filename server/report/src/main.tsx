import { render } from "preact";
import { result } from "./data";
import { Shell, type Page } from "./parts/shell";
import { analyzePage } from "./views/analyze";
import { buildPage, devicesPage, doctorPage, failurePage, plainPage } from "./views/basic";
import { comparePage } from "./views/compare";
import { profilePage } from "./views/profile";
import { peaksPage } from "./views/roofline";
import { runPage } from "./views/run";
import { sanitizePage } from "./views/sanitize";
import { tracePage } from "./views/trace";
import { tunePage } from "./views/tune";

const pages: Partial<Record<string, (result: never) => Page>> = {
  "opencl/analyze": analyzePage,
  "opencl/build": buildPage,
  "opencl/compare": comparePage,
  "opencl/devices": devicesPage,
  "opencl/doctor": doctorPage,
  "opencl/peaks": peaksPage,
  "opencl/profile": profilePage,
  "opencl/run": runPage,
  "opencl/sanitize": sanitizePage,
  "opencl/trace": tracePage,
  "opencl/tune": tunePage,
};

function pageOfResult(): Page {
  if (result.error && !result.method) return failurePage(result.error);
  try {
    return pages[result.method ?? ""]?.(result as never) ?? plainPage(result);
  } catch (error) {
    return plainPage(result, error);
  }
}

const page = pageOfResult();
document.title = `${page.kind}: ${page.title} · clscope`;
render(<Shell page={page} />, document.getElementById("page") ?? document.body);
