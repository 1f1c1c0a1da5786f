#!/usr/bin/env bash
# package.sh FOLDER: builds the plug-in, and leaves its p2 update site in FOLDER as a zip.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$1"
destination=$(cd "$1" && pwd)
build=$here/../build/eclipse
version=$(sed -nE 's/^project\(clscope VERSION ([0-9.]+).*/\1/p' "$here/../CMakeLists.txt")
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"

rm -rf "$build/site" "$build/p2"
mvn -B -q -f "$here/pom.xml" -Drevision="$version" package >&2
"$("$here/platform/assemble.sh")/eclipse" -data @none \
  -application org.eclipse.equinox.p2.publisher.UpdateSitePublisher -source "$build/site" \
  -metadataRepository "file:$build/p2" -artifactRepository "file:$build/p2" \
  -metadataRepositoryName clscope -categoryQualifier clscope -publishArtifacts -compress >&2

archive=$destination/clscope-eclipse-$version.zip
rm -f "$archive"
(cd "$build/p2" && zip -qr "$archive" .)
echo "$archive"
