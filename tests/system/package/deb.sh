#!/usr/bin/env bash
# The .deb depends on the packages of the libraries that it needs, and its command works.
set -euo pipefail
# shellcheck source=tests/system/package/common.sh
source "$(dirname "$0")/common.sh"

"$CPACK" --config "$BUILD/CPackConfig.cmake" -B "$work"
dpkg-deb --extract faro_*.deb root
lib=$work/root/usr/$LIBDIR

has_own_plugins root/usr/bin/faro "$lib/faro/plugins"
counts_words root/usr/bin/faro run wordcount
[[ -z $FARO_DUCKDB ]] || runs_sql root/usr/bin/faro

mapfile -t binaries < <(find root/usr/bin "$lib" -type f \( -path '*/bin/*' -o -name '*.so*' \))
# shellcheck disable=SC2016 # The loader expands it.
if readelf --dynamic "${binaries[@]}" | sed -n 's|.*PATH).*\[\(.*\)\]|\1|p' | tr : '\n' |
  grep -v '^\$ORIGIN'; then
  fail "a binary searches these folders of the machine that built it"
fi

# What the binaries need, but for the libraries that the package brings.
mapfile -t patterns < <(
  readelf --dynamic "${binaries[@]}" |
    sed -n 's|.*(NEEDED).*\[\(.*\)\]|\1|p' | grep -vxFf <(find "$lib" -printf '%f\n') |
    sed 's|^|*/lib/*-linux-gnu*/|' | sort -u
)
needed=$(dpkg-query --search "${patterns[@]}" | cut -d : -f 1 | sort -u)
names() { tr , '\n' | awk 'NF { print $1 }'; }
dpkg-deb --field faro_*.deb Depends | names >declared.txt
for package in $needed; do
  # shellcheck disable=SC2016 # dpkg-query expands these.
  dpkg-query --show --showformat='${Package},${Provides},' "$package" | names >names.txt
  grep -xFf names.txt declared.txt || fail "Depends lacks $package"
done
[[ $(wc -l <declared.txt) == $(wc -l <<<"$needed") ]] || fail "Depends has more than: $needed"
