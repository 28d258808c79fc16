#!/usr/bin/env bash
# The header is written by hand. So it must declare just what the library exports, and the tests
# must call all of it, which under valgrind shows that the two agree on every signature.
set -euo pipefail

names() { grep -ohP '\bordain_\w+(?=\()' "$@" | sort -u; }

declared=$(grep -vP '^(static inline|typedef| \*)' ../include/ordain.h | names)
diff <(echo "$declared") <(nm -D --defined-only "$1" | awk '{ print $3 }' | sort)
diff /dev/null <(comm -23 <(echo "$declared") <(names ./*.c))
