// Writes the page, with its script and styles inside it, to the path given.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/styles/page.css"],
  outdir: "unused",
  write: false,
  metafile: true,
  bundle: true,
  minify: true,
  target: "es2022",
  jsx: "automatic",
  jsxImportSource: "preact",
  logLevel: "warning",
});
const [script, style] = [".js", ".css"].map(
  (extension) => outputFiles.find((file) => file.path.endsWith(extension)).text,
);

// The licences of the bundled libraries ask that their notices travel with every copy.
const used = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const libraries = used.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const notices = new Set([...new Set(libraries)].map((at) => readFileSync(`${at}/LICENSE`, "utf8")));

// Only this script may run, and nothing may be fetched. Eclipse's browser calls Java through swt:.
const hash = createHash("sha256").update(script).digest("base64");
const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; connect-src swt:`;

writeFileSync(
  process.argv[2],
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>clscope</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<div id="page"></div>
<script id="data" type="application/json">@REPORT_DATA@</script>
<script>${script}</script>
<!-- This page holds Preact, Observable Plot, D3 and dagre.

${[...notices].join("\n")}-->
</body>
</html>
`,
);
