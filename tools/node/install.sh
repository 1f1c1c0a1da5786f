#!/usr/bin/env bash
# Installs npm packages unless they are current: "page" for the few that the build needs, or "all".
set -euo pipefail
cd "$(dirname "$0")/../.."
exec 9<package-lock.json
flock 9

lock=$(sha256sum <package-lock.json)
case $(cat node_modules/.installed 2>/dev/null) in
"all $lock" | "$1 $lock") exit ;;
esac
selection=()
[[ $1 == all ]] || selection=(--workspace server/report --omit dev)
echo "Installing npm packages into node_modules" >&2
npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error "${selection[@]}" >&2
echo "$1 $lock" >node_modules/.installed
