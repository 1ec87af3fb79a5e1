#!/usr/bin/env bash
# Compares Spark's functions in faro with those of real Spark.
# Usage: run.sh FUNCTION_PROBE [ROUNDS [SEED]]
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if [[ -z ${SPARK_HOME-} ]]; then
  echo "SPARK_HOME is not set"
  exit 77
fi
probe=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
PYTHONDONTWRITEBYTECODE=1 "$SPARK_HOME/bin/spark-submit" --master 'local[1]' \
  --driver-java-options '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms1g' \
  --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 --conf spark.log.level=OFF \
  --conf spark.sql.artifact.isolation.enabled=false \
  --conf spark.python.sql.dataFrameDebugging.enabled=false \
  "$here/compare.py" "$probe" "${@:2}"
