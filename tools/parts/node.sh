# shellcheck shell=bash disable=SC2154 # root comes from ./dev.

tool_needs build node
apt_needs test chromium fonts-dejavu-core fonts-liberation
pip_needs test playwright==1.66.1

typescript_sources() { sources '*.ts' '*.tsx' '*.mjs' '*.css' 'vscode-extension/*.json'; }

format_typescript() {
  tools/node/install.sh all
  typescript_sources | xargs node_modules/.bin/prettier --log-level warn --write
}

lint_typescript() {
  tools/node/install.sh all
  node tools/node/types.mjs
  typescript_sources | xargs node_modules/.bin/prettier --log-level warn --check
  node_modules/.bin/tsc -p server/report
  node_modules/.bin/tsc -p vscode-extension
  node_modules/.bin/eslint --max-warnings 0 server/report vscode-extension tools/node
}

package_vscode() {
  tools/node/install.sh all
  local staged=build/vscode-extension
  rm -rf "$staged"
  mkdir -p "$staged" dist
  cp -r vscode-extension/{package.json,README.md,language,media} "$staged"
  cp LICENSE "$staged/LICENSE.txt"
  cp examples/matmul.cl "$staged/media"
  cp protocol/schema/{config,run-file,targets-file}.json "$staged/language"
  node_modules/.bin/esbuild vscode-extension/src/extension.ts --bundle --minify --platform=node \
    --main-fields=module,main --external:vscode --log-level=warning --outfile="$staged/extension.js"
  cd "$staged" || return
  "$root/node_modules/.bin/vsce" package --no-dependencies --allow-missing-repository \
    --out "$root/dist"
}
