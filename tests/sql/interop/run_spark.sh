#!/usr/bin/env bash
# Runs spark.py on a folder, and gets Spark's Avro module the first time.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/common.sh
source "$here/../../../scripts/common.sh"

jar=$(maven_jar org.apache.spark:spark-avro_2.13:4.1.1 \
  6a19d90bc3b6e88d8db0fa36a19273aa10fea2dbd7a62bb60e4cedd73051b32d)

# The JVM, Spark's session and faro's session are in three different zones.
cd "$1"
TZ=America/Los_Angeles PYTHONDONTWRITEBYTECODE=1 exec "$SPARK_HOME/bin/spark-submit" \
  --master 'local[1]' --driver-class-path "$jar" --driver-java-options -XX:TieredStopAtLevel=1 \
  --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 \
  --conf spark.sql.session.timeZone=Asia/Kolkata --conf spark.log.level=ERROR "$here/spark.py"
