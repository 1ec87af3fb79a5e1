#!/usr/bin/env bash
# Programs and a plugin build against a moved tree with the commands of docs/install.md.
set -euo pipefail
# shellcheck source=tests/system/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
export PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig
rpath=-Wl,-rpath,$(pkg-config --variable=libdir faro)

# build PACKAGE COMMAND...
build() {
  local text flags
  text=$(pkg-config --cflags --libs "$1")
  read -ra flags <<<"$text"
  "${@:2}" "${flags[@]}"
}

# These are no system headers, so a user sees their warnings.
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
find "$prefix/include" -name '*.h' -printf '#include <%P>\n' >headers.cpp
build faro "$CXX" -std=c++20 -fsyntax-only "${strict[@]}" headers.cpp

# Many projects hide their own symbols, which must not hide faro's from them.
build faro "$CXX" -std=c++20 -fvisibility=hidden "${strict[@]}" \
  examples/wordcount/wordcount.cpp -o wordcount "$rpath"
counts_words ./wordcount

build faro-shuffle "$CC" examples/embed/two_processes.c -o two_processes "$rpath"
shuffles_numbers ./two_processes

build faro-kit "$CXX" -std=c++20 -shared -fPIC "$checkout/plugins/codec/none/none.cpp" -o none.so
is_plugin none.so
