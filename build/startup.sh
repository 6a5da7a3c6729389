#!/usr/bin/env bash
# Rewrites startup.ld from the functions that small checks run. It needs valgrind.
# With an argument, that binary is traced instead of a fresh build. It must have its symbols.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ $# = 0 ]; then
  CARGO_PROFILE_RELEASE_STRIP=false cargo build --release --locked
fi
binary=$(realpath "${1:-target/release/cronlint}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r examples "$work"
cat >"$work/user.crontab" <<'END'
MAILTO=ops@example.org
*/10 * * * * /opt/shop/bin/poll >>/var/log/poll.log 2>&1
0-59/5 * * * * flock -n /run/lock/mail timeout 240 /opt/shop/bin/mail --all
30 * * * 1-5 cd /opt/shop && ./report | logger -t report
30 5 1 * * pg_dump shop >/backup/shop-$(date +\%F).sql
END

# The hash at the end of a name differs from build to build, so a wildcard takes its place.
functions_of() {
  (cd "$work" && valgrind -q --tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file=calls \
    "$binary" check --fail-on never "$@" >/dev/null)
  sed -n 's/^fn=\(_ZN.*\)17h[0-9a-f]\{16\}E.*/    *(.text*.\117h*)/p' "$work/calls" | LC_ALL=C sort -u
}

{
  echo '/* Written by startup.sh. The code that a small check runs lies together, so that fewer pages are mapped. */'
  echo 'SECTIONS {'
  echo '  .text.first : {'
  {
    functions_of --no-config --dialect debian --tz Europe/London user.crontab
    functions_of --no-config examples/systemd
    functions_of examples/cron.d
  } | awk '!seen[$0]++'
  echo '  }'
  echo '} INSERT BEFORE .text;'
} >"$work/startup.ld"
mv "$work/startup.ld" build/startup.ld
