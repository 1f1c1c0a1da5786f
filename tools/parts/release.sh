# shellcheck shell=bash
# The .deb and the archive. cmake/install.cmake has their layout.

apt_needs package dpkg-dev zstd
apt_needs test man-db zsh fish
apt_needs full debootstrap

version() { build/bin/clscope --version | cut -d' ' -f2; }

# copy_notices PREFIX PACKAGE...: for Debian packages whose code we pass on.
copy_notices() {
  local package
  for package in "${@:2}"; do
    install -Dm644 "/usr/share/doc/$package/copyright" "$1/share/doc/clscope/notices/$package"
  done
}

# Installs into PREFIX what the two have in common.
stage() {
  local prefix=$1 format path
  cross_build
  umask 022
  cmake --install build --strip --prefix "$prefix" >/dev/null
  while read -r format path; do
    build/bin/clscope generate "$format" >build/generated
    install -Dm644 build/generated "$prefix/share/$path"
  done <<'FORMATS'
man man/man1/clscope.1
bash bash-completion/completions/clscope
zsh zsh/vendor-completions/_clscope
fish fish/vendor_completions.d/clscope.fish
FORMATS
  gzip -9n "$prefix/share/man/man1/clscope.1"
  copy_notices "$prefix" llvm-19-dev libclc-19 libcli11-dev libfmt-dev nlohmann-json3-dev \
    opencl-c-headers
  chmod -R u+w,go=rX "$prefix"
  find "$prefix" -name '*.so' -exec chmod 644 {} +
  mkdir -p dist
}

package_archive() {
  local name library
  name=clscope-$(version)-linux-$(uname -m)
  rm -rf build/archive
  local prefix=build/archive/$name
  stage "$prefix"
  # Every Linux has the C and C++ runtimes.
  while read -r library; do
    cp -L "$library" "$prefix/lib/clscope/bundled"
    copy_notices "$prefix" "$(dpkg-query --search "*/$(uname -m)-*/${library##*/}" | cut -d: -f1)"
  done < <(ldd build/bin/clscope{,-worker} |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|gcc_s|stdc\+\+)\./ { print $3 }' | sort -u)
  tar --create --zstd --owner=0 --group=0 --file "dist/$name.tar.zst" -C build/archive "$name"
}

# Debian's tools expect to be in a source package's folder, so this makes one.
package_deb() {
  local release maintainer documents=debian/tmp/usr/share/doc/clscope
  release=$(version)
  maintainer=$(sed -n 's/^Maintainer: //p' tools/debian/control)
  rm -rf build/deb
  stage build/deb/debian/tmp/usr
  cp tools/debian/control build/deb/debian
  install -Dm644 tools/debian/lintian-overrides build/deb/debian/tmp/usr/share/lintian/overrides/clscope
  printf 'clscope (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
    "$release" "$release" "$maintainer" "$(date -R)" >build/deb/debian/changelog
  gzip -9n <build/deb/debian/changelog >"build/deb/$documents/changelog.gz"
  cd build/deb || return
  mv "$documents"/{LICENSE,copyright}
  mkdir debian/tmp/DEBIAN
  # Not those in targets/, which run on other machines.
  dpkg-shlibdeps debian/tmp/usr/lib/clscope/*clscope*
  dpkg-gencontrol
  (cd debian/tmp && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
  dpkg-deb --root-owner-group -Zxz -z1 --build debian/tmp ../../dist
}
