# shellcheck shell=bash
# What the tests of the package share. They source this file, and are then in an empty folder.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
unset FARO_PLUGIN_PATH LD_LIBRARY_PATH DESTDIR
export CMAKE_GENERATOR=Ninja
cp -r "$checkout/examples" examples

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# install_and_move: leaves an installed tree in $prefix, which is not where it was installed.
install_and_move() {
  "$CMAKE" --install "$BUILD" --prefix "$work/first" >/dev/null
  prefix=$work/moved
  mv first "$prefix"
}

# counts_words COMMAND...: the command, given an input and an output, counts as coreutils do, in
# threads and in processes.
counts_words() {
  local master
  seq 20000 | awk '{ print "w" $1 % 97, "w" $1 % 1009, "and" }' >words.txt
  tr ' ' '\n' <words.txt | sort | uniq -c | awk '{ print $2 "\t" $1 }' | sort >expected.txt
  for master in 'local[2]' 'local-cluster[2,1,512]'; do
    rm -rf counts
    "$@" words.txt counts --master "$master"
    sort counts/part-* | diff expected.txt - || fail "$1 miscounts on $master"
  done
}

# runs_sql FARO: the command has its own DuckDB, also in its executors.
runs_sql() {
  local sum
  sum=$("$1" sql --format json --master 'local-cluster[2,1,512]' \
    -e 'SELECT sum(id) AS n FROM range(1001)')
  [[ $sum == '{"n":500500}' ]] || fail "$1 sql gives $sum"
  ldd "$1-sql" | grep -F "libduckdb.so => $work/" || fail "$1 sql loads another DuckDB"
  [[ $("$1" sql-server 2>&1 || true) == *"needs a password"* ]] || fail "$1 has no sql-server"
}

# write_query FOLDER: gives that project a query.cpp, which counts words in SQL.
write_query() {
  cat >"$1/query.cpp" <<'END'
#include <faro/faro.h>
#include <faro/sql.h>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& sc) {
    const faro::sql::Session spark(sc);
    spark.read().text(sc.arguments().at(0)).create_or_replace_temp_view("lines");
    spark.sql("SELECT word, count(*) FROM (SELECT explode(split(value, ' ')) AS word FROM lines) "
              "GROUP BY word")
        .write().option("sep", "\t").csv(sc.arguments().at(1));
  });
}
END
}

# shuffles_numbers PROGRAM: it is a working examples/embed/two_processes.c.
shuffles_numbers() {
  "$1" >sums.txt
  grep 'partition 0: 500000 numbers, sum 250000500000' sums.txt || fail "$1 gives a wrong sum"
}

# exported FILE: the names that it offers to a process, without those of symbol versions.
exported() {
  nm --dynamic --defined-only --without-symbol-versions "$1" | awk '$2 != "A" { print $3 }' | sort
}

# is_plugin FILE [OPTION...]: it exports its entry point alone, and the installed command accepts it.
is_plugin() {
  [[ $(exported "$1") == faro_plugin_entry ]] || fail "$1 exports: $(exported "$1")"
  "$prefix/bin/faro" check-plugin "$@"
}

# has_own_plugins FARO FOLDER: the command loads each built-in plugin from that folder.
has_own_plugins() {
  local plugin
  "$1" plugins >plugins.txt
  for plugin in "$checkout"/plugins/*/*/; do
    if [[ $plugin == */plugins/filesystem/* ]]; then
      # These are built only if their clients are there.
      plugin=filesystem/$(basename "$plugin").so
      [[ -e $BUILD/lib/faro/plugins/$plugin ]] || continue
      plugin=$2/$plugin
    else
      plugin=$2/$(basename "$plugin").so
    fi
    grep -qF "$plugin" plugins.txt || fail "$1 does not load $plugin: $(<plugins.txt)"
  done
}
