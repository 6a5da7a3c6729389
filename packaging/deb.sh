#!/usr/bin/env bash
# Builds dist/cronlint_VERSION_ARCH.deb. With an argument, that binary is packaged instead of a fresh build.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

binary=${1:-target/release/cronlint}
if [ $# = 0 ]; then
  cargo build --release --locked
fi
depends=
if ldd "$binary" 2>/dev/null | grep -q libc.so; then
  depends="libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libgcc-s1"
fi
version=$("$binary" --version | cut -d' ' -f2)
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
chmod 755 "$tree"

place() { install -D -m 644 /dev/stdin "$tree/$1"; }
install -D -m 755 "$binary" "$tree/usr/bin/cronlint"
gzip -9n <docs/cronlint.1 | place usr/share/man/man1/cronlint.1.gz
place usr/share/doc/cronlint/copyright <LICENSE
"$binary" completions bash | place usr/share/bash-completion/completions/cronlint
"$binary" completions zsh | place usr/share/zsh/vendor-completions/_cronlint
"$binary" completions fish | place usr/share/fish/vendor_completions.d/cronlint.fish
place DEBIAN/control <<CONTROL
Package: cronlint
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The cronlint contributors
Section: admin
Priority: optional${depends:+
Depends: $depends}
Description: linter for crontabs, systemd timers and Kubernetes CronJobs
 It tells an operator what a scheduled job will really do.
CONTROL

mkdir -p dist
dpkg-deb --root-owner-group -Zxz --build "$tree" dist
