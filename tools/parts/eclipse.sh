# shellcheck shell=bash

for stage in package test; do
  apt_needs "$stage" maven openjdk-17-jdk-headless zip unzip
done
apt_needs test xvfb xdotool libgtk-3-0 libwebkit2gtk-4.0-37 fonts-dejavu-core adwaita-icon-theme

maven() {
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -B -q -f eclipse-bridge/pom.xml "$@"
}

package_eclipse() { eclipse-bridge/package.sh dist; }

format_java() { maven spotless:apply; }

lint_java() { maven spotless:check checkstyle:check test-compile; }
