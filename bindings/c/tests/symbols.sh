#!/usr/bin/env bash
# The static library must define nothing that the C library does, or it would replace the host's.
set -euo pipefail
compiler=$1
archive=$2

system=$(for name in libm.so.6 libc.so.6; do
  nm -D --defined-only --without-symbol-versions "$("$compiler" -print-file-name=$name)"
done | awk '{ print $3 }' | sort -u)
own=$(readelf --symbols --wide "$archive" | awk '$5 ~ /GLOBAL|WEAK/ && $7 != "UND" { print $8 }' | sort -u)
grep -qx cbrt <<<"$system"
grep -qx ordain_version <<<"$own"
diff /dev/null <(comm -12 <(echo "$system") <(echo "$own"))
