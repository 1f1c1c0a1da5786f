#!/usr/bin/env bash
# Installs bundles.txt from Maven Central, once, as an Eclipse that p2 manages, and prints its
# folder. The script `eclipse` in there starts it.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
list=${CLSCOPE_ECLIPSE_BUNDLES:-$here/bundles.txt}
cache=${CLSCOPE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/clscope-dev}
destination=$cache/eclipse-$(cat "$list" "$here"/* | sha256sum | cut -c-12)
echo "$destination"
mkdir -p "$cache"
exec >&2 9>"$cache/eclipse.lock"
flock 9
[[ ! -e $destination/eclipse ]] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
plugins=$work/plugins

download() {
  local group artifact version
  {
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>clscope</groupId>
      <artifactId>platform</artifactId><version>1</version><dependencies>'
    while IFS=': ' read -r group artifact version _; do
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId>
        <version>$version</version><exclusions><exclusion><groupId>*</groupId>
        <artifactId>*</artifactId></exclusion></exclusions></dependency>"
    done < <(grep -v '^#' "$list")
    echo '</dependencies></project>'
  } >"$work/pom.xml"
  mvn -B -q -f "$work/pom.xml" -DoutputDirectory="$plugins" -Dmdep.stripVersion \
    -Dmaven.artifact.threads=16 \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies
}

name_libraries() {
  local artifact version name jar
  while IFS=': ' read -r _ artifact version name; do
    jar=$plugins/$artifact.jar
    unzip -Z1 "$jar" | sed -n 's|/[^/]*\.class$||p' | sort -u | tr / . |
      sed "s/.*/ &;version=$version/; \$!s/\$/,/" >"$work/exports"
    mkdir -p "$work/META-INF"
    printf '%s\n' 'Manifest-Version: 1.0' 'Bundle-ManifestVersion: 2' \
      "Bundle-SymbolicName: $name" "Bundle-Version: $version" 'DynamicImport-Package: *' \
      'Export-Package: ' | cat - "$work/exports" >"$work/META-INF/MANIFEST.MF"
    (cd "$work" && zip -q "$jar" META-INF/MANIFEST.MF)
  done < <(grep -E '^[^#]* ' "$list")
}

# Enough of an installation to run p2, which makes the real one.
bootstrap() {
  local jar bundles=()
  for jar in "$plugins"/*.jar; do
    case ${jar##*/} in
    org.eclipse.osgi.jar) ;;
    org.eclipse.equinox.common.jar | org.apache.felix.scr.jar) bundles+=("$jar@2:start") ;;
    org.eclipse.core.runtime.jar) bundles+=("$jar@start") ;;
    *) bundles+=("$jar") ;;
    esac
  done
  mkdir "$work/configuration"
  (
    IFS=,
    echo "osgi.framework=file:$plugins/org.eclipse.osgi.jar"
    echo "osgi.bundles=${bundles[*]/#/reference:file:}"
  ) >"$work/configuration/config.ini"
  cp "$here/eclipse" "$work"
}

p2() { "$work/eclipse" -data @none -application "org.eclipse.equinox.p2.$1" "${@:2}"; }

download
name_libraries
bootstrap
repository=(-metadataRepository "file:$work/site" -artifactRepository "file:$work/site")
p2 publisher.FeaturesAndBundlesPublisher "${repository[@]}" -source "$work" -publishArtifacts
basename -a "$work"/site/plugins/* | sed -E 's|(.*)_[0-9]+\..*|<plugin id="\1"/>|' |
  sed '/<plugins>/r /dev/stdin' "$here/workbench.product" >"$work/workbench.product"
p2 publisher.ProductPublisher "${repository[@]}" -append -flavor tooling \
  -configs gtk.linux.x86_64 -productFile "$work/workbench.product"
rm -rf "$destination"
p2 director -repository "file:$work/site" -installIU workbench -destination "$destination" \
  -profile workbench -profileProperties org.eclipse.update.install.features=true -roaming \
  -p2.os linux -p2.ws gtk -p2.arch x86_64
cp "$here/eclipse" "$destination"
