#!/usr/bin/env bash
# Checking the files of a folder as one hides no finding, and makes none up.
# Usage: tidy_test.sh CHECKOUT
set -euo pipefail
checkout=$1
command -v clang-tidy-19 >/dev/null || exit 77

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$checkout/.clang-tidy" .
mkdir examples
echo '[]' >commands.json

fail() {
  echo "FAILED: $*: $(<report)" >&2
  exit 1
}

# tidy TEXT: checks a clean file, and after it one with this text.
tidy() {
  printf '#include "shared.h"\nnamespace {\nint one() { return 1; }\n}\nint a() { return one(); }' \
    >examples/a.cpp
  printf '#include "shared.h"\n%s\n' "$1" >examples/b.cpp
  "$checkout/scripts/tidy" --commands commands.json --passed passed examples/{a,b}.cpp 2>report
}

# finds WHAT TEXT: with nothing remembered, and again when only the clean file is.
finds() {
  rm -rf passed
  for _ in 1 2; do
    if tidy "$2"; then fail "$1 passed"; fi
    grep -q "examples/b.cpp:2:.*$1" report || fail "$1 is not reported on its line"
  done
}

printf '#pragma once\nnamespace shared {}\n' >examples/shared.h
finds identifier-naming 'int BadName();'
finds duplicate-include '#include "shared.h"'
finds unused-alias-decls 'namespace alias = shared;'
finds unused-const-variable 'constexpr int kUnused = 1;'

rm -r passed
tidy 'namespace { int one() { return 1; } } int b() { return one(); }' || fail "a clash failed"
grep -q 'only file by file' report || fail "a clash is not noted"

rm -r passed
tidy 'int b();' || fail "clean files failed"
[[ ! -s report ]] || fail "clean files did not pass as one"
echo 'int BadName();' >>examples/shared.h
if tidy 'int b();'; then fail "a changed header passed"; fi
