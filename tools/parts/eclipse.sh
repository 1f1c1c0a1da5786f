# shellcheck shell=bash

tool_needs package javac mvn
apt_needs package zip unzip
apt_needs test xvfb xdotool 'libgtk-3-0|libgtk-3-0t64' \
  'libwebkit2gtk-4.0-37|libwebkit2gtk-4.1-0' fonts-dejavu-core adwaita-icon-theme

maven() {
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -B -q -f eclipse-bridge/pom.xml "$@"
}

package_eclipse() { eclipse-bridge/package.sh dist; }

format_java() { maven spotless:apply; }

lint_java() { maven spotless:check checkstyle:check test-compile; }
