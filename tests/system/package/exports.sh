#!/usr/bin/env bash
# The installed binaries export only the public API, and look for libraries only beside them.
set -euo pipefail
# shellcheck source=tests/system/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
lib=$prefix/$LIBDIR

for library in "$lib"/libfaro_*.so; do exported "$library"; done >symbols.txt

# The C functions are exactly those of the embedding API.
grep -oP '^[a-z].*?\b\Kfaro_\w+(?=\()' "$prefix/include/faro/shuffle/embed.h" | sort >c_api.txt
grep -v '^_Z' symbols.txt | diff c_api.txt - || fail "the C symbols are not those of embed.h"

# All else is in namespace faro.
if grep '^_Z' symbols.txt | grep -vE '^_Z(T[ISVH]|Thn[0-9]+_|GV)?Z?N[KRO]*4faro' | c++filt | grep .; then
  fail "these are not faro's"
fi

# A program on the C API runs with later releases, and the loader refuses one in C++.
version=$("$prefix/bin/faro" --version)
for library in "$lib"/libfaro_*.so; do
  [[ $(readelf --dynamic "$library") == *"soname: [${library##*/}.1]"* ]] ||
    fail "$library has another soname"
  nm --dynamic --defined-only "$library" | awk '$2 != "A" { print $3 }' >versions.txt
  if grep -vE "^(faro_\w+@@faro_1|_Z.*@@faro_cxx_${version#faro })\$" versions.txt; then
    fail "these have the wrong version"
  fi
done

# No symbol names a class that only a layer's sources define.
classes() { grep -rhoP '^ *(class|struct) (\w+::)*\K[A-Z]\w*(?=( final)?( :| \{))' "$@" | sort -u; }
comm -23 <(classes "$checkout"/*/src) <(classes "$prefix/include") | sed 's/^/::/' >private.txt
grep -qx ::Driver private.txt || fail "the private classes were not found"
if c++filt <symbols.txt | sed 's/[(<].*//; s/\(faro\)\?::/ ::/g' | grep -wFf private.txt; then
  fail "these are private"
fi

for plugin in "$lib"/faro/plugins/*.so; do
  [[ $(exported "$plugin") == faro_plugin_entry ]] || fail "$plugin exports: $(exported "$plugin")"
done

# In the build tree too, where an empty element would stand for the working directory.
for binary in {"$prefix","$BUILD"}/bin/faro {"$lib","$BUILD/lib"}/libfaro_*.so; do
  path=$(readelf --dynamic "$binary" | sed -n 's/.*(RUNPATH).*\[\(.*\)\]/\1/p')
  [[ $path =~ ^\$ORIGIN[^:]*(:[^:]+)*$ && $path != *"$BUILD"* ]] || fail "$binary searches $path"
done
