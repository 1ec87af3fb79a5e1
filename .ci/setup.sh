# shellcheck shell=bash
# What .ci/run and .ci/long share. They source this file.

# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../scripts/common.sh"
cd "$root" || exit

export FARO_WERROR=1
export SPARK_LOCAL_IP=127.0.0.1
export UBSAN_OPTIONS=print_stacktrace=1

# Spark, DuckDB and PyArrow come from conda-forge, through micromamba, unless SPARK_HOME names a Spark.
install_tools() {
  scripts/packages build test lint cluster
  command -v javac >/dev/null || scripts/packages spark
  [[ -z ${SPARK_HOME-} || -z ${PYSPARK_PYTHON-} ]] || return 0
  local prefix
  prefix=$(conda_environment python=3.11 pyspark=4.1.2 python-duckdb=1.5.1 pyarrow=25.0.0)
  export SPARK_HOME=${SPARK_HOME:-$prefix/lib/python3.11/site-packages/pyspark}
  export PYSPARK_PYTHON=$prefix/bin/python
}
