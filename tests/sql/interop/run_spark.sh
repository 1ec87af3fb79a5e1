#!/usr/bin/env bash
# Runs spark.py on a folder, and gets Spark's Avro module the first time.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/common.sh
source "$here/../../../scripts/common.sh"

version=4.1.1
checksum=6a19d90bc3b6e88d8db0fa36a19273aa10fea2dbd7a62bb60e4cedd73051b32d
jar=$cache/jars/spark-avro_2.13-$version.jar

mkdir -p "$cache/jars"
(
  flock 9
  ! sha256sum --check --status <<<"$checksum $jar" 2>/dev/null || exit 0
  command -v mvn >/dev/null || "$root/scripts/packages" maven
  rm -f "$jar"
  cd "$cache/jars"
  mvn --quiet --batch-mode -Dmaven.repo.local="$cache/maven" \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
    -Dartifact="org.apache.spark:spark-avro_2.13:$version" -DoutputDirectory="$cache/jars"
  sha256sum --check --quiet <<<"$checksum $jar"
) 9>"$jar.lock" >&2

# The JVM, Spark's session and faro's session are in three different zones.
cd "$1"
TZ=America/Los_Angeles PYTHONDONTWRITEBYTECODE=1 exec "$SPARK_HOME/bin/spark-submit" \
  --master 'local[1]' --driver-class-path "$jar" --driver-java-options -XX:TieredStopAtLevel=1 \
  --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 \
  --conf spark.sql.session.timeZone=Asia/Kolkata --conf spark.log.level=ERROR "$here/spark.py"
