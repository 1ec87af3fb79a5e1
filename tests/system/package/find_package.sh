#!/usr/bin/env bash
# A moved tree finds its plugins, and CMake projects build against it.
set -euo pipefail
# shellcheck source=tests/system/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
has_own_plugins "$prefix/bin/faro" "$prefix/$LIBDIR/faro/plugins"
if grep -rlF -e "$checkout" -e "$BUILD" -e "$work/first" "$prefix/$LIBDIR"/{cmake,pkgconfig}; then
  fail "these files name a folder that users do not have"
fi

# build FOLDER OPTION...
build() {
  "$CMAKE" -S "$1" -B "$1/build" -DCMAKE_PREFIX_PATH="$prefix" -DEXAMPLES="$work/examples" \
    --no-warn-unused-cli "${@:2}"
  "$CMAKE" --build "$1/build"
}

# Programs need none of the development packages that faro was built with.
bare=(-DCMAKE_DISABLE_FIND_PACKAGE_{fmt,simdjson,spdlog,CapnProto,PkgConfig}"=ON")
build examples/wordcount "${bare[@]}"
counts_words examples/wordcount/build/wordcount

cp -r "$checkout"/tests/system/package/{embedder,plugins,query} .
build embedder "${bare[@]}"
shuffles_numbers embedder/build/two_processes
if ldd embedder/build/two_processes | grep faro_core; then fail "the shuffle brings the engine"; fi

if [[ -n $FARO_DUCKDB ]]; then
  write_query query
  build query "${bare[@]}"
  counts_words query/build/query
fi

build plugins
is_plugin plugins/build/librle.so
is_plugin plugins/build/libregistrator.so
is_plugin plugins/build/libshared_folder.so --conf "spark.sharedFolder.root=$work" --timeout 5min
counts_words "$prefix/bin/faro" run wordcount --conf spark.shuffle.manager=shared-folder \
  --conf "spark.faro.plugins=$work/plugins/build/libshared_folder.so" \
  --conf "spark.sharedFolder.root=$work"
