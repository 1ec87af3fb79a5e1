#!/usr/bin/env bash
# faro builds as a subproject, fetched from a git URL, and leaves its parent alone.
set -euo pipefail
# shellcheck source=tests/system/package/common.sh
source "$(dirname "$0")/common.sh"

# The repository holds the files as they are now, committed or not.
git init --quiet --bare --initial-branch=main faro.git
git=(git -C "$checkout" --git-dir="$work/faro.git" --work-tree="$checkout")
"${git[@]}" add --all
"${git[@]}" -c user.name=test -c user.email=test@example.com -c commit.gpgSign=false \
  commit --quiet --message=Test

cp -r "$checkout/tests/system/package/parent" .
cp examples/wordcount/wordcount.cpp parent
write_query parent

# With ccache, the main build's flags and locale cost nothing. Without it, -O0 costs least.
options=(-DFARO_URL="file://$work/faro.git" -DFARO_DUCKDB="$FARO_DUCKDB"
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
if command -v ccache >/dev/null; then
  options+=(-DCMAKE_BUILD_TYPE="$CONFIG" -DFARO_WERROR="$FARO_WERROR"
    -DCMAKE_PROJECT_faro_INCLUDE="$work/parent/share_ccache.cmake")
fi
# What only the command, the tests and the benchmarks use is not needed.
"$CMAKE" -S parent -B build "${options[@]}" --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,GTest,benchmark,Java}=ON
"$CMAKE" --build build --target wordcount --parallel "$(nproc)"
counts_words build/wordcount
if [[ -n $FARO_DUCKDB ]]; then
  "$CMAKE" --build build --target query --parallel "$(nproc)"
  counts_words build/query
fi

command=$(grep '"command":.*parent/wordcount.cpp' build/compile_commands.json)
[[ ! $command =~ \ -(W|f)[a-z] ]] || fail "the parent got faro's flags: $command"
[[ ! -e build/bin && ! -e build/lib && ! -e build/CPackConfig.cmake ]] ||
  fail "faro wrote into its parent's folder: $(ls build)"
if grep -E '"file":.*/faro/(tests|bench|examples|cli|spark)/' build/compile_commands.json; then
  fail "the parent builds more than the libraries and plugins"
fi
"$CMAKE" --install build --prefix installed
[[ ! -e installed ]] || fail "the parent installs faro without asking for it"
