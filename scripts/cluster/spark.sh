# shellcheck shell=bash disable=SC2153
# Spark's standalone cluster. It builds on daemons.sh.

prepare_spark() {
  [[ -x ${SPARK_HOME-}/bin/spark-class ]] ||
    skip "SPARK_HOME does not name a Spark. The folder of conda-forge's pyspark 4.1.2 is one."
  need "Run scripts/packages spark." "${JAVA_HOME:+$JAVA_HOME/bin/}java"
  SPARK_HOME=$(realpath "$SPARK_HOME")
}

# master_says PATTERN: prints the first group of its first match in the master's log.
master_says() {
  [[ $(<"$FARO_CLUSTER_DIR/master.log") =~ $1 ]] && echo "${BASH_REMATCH[1]}"
}

workers_have_joined() { (($(grep -c 'Registering worker' "$FARO_CLUSTER_DIR/master.log") >= 2)); }

start_spark() {
  local quick="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData" name
  unset "${!SPARK_MASTER_@}" "${!SPARK_WORKER_@}" SPARK_PUBLIC_DNS SPARK_LOCAL_HOSTNAME \
    SPARK_LOCAL_DIRS HADOOP_CONF_DIR YARN_CONF_DIR
  export SPARK_CONF_DIR=$FARO_CLUSTER_DIR/conf SPARK_LOCAL_IP=127.0.0.1
  mkdir "$SPARK_CONF_DIR"
  cat >"$SPARK_CONF_DIR/spark-defaults.conf" <<END
spark.master.rest.enabled false
spark.local.dir $FARO_CLUSTER_DIR
spark.driver.host 127.0.0.1
spark.driver.defaultJavaOptions $quick
spark.executor.defaultJavaOptions $quick
END

  local daemon=(SPARK_DAEMON_MEMORY=256m "SPARK_DAEMON_JAVA_OPTS=$quick"
    "SPARK_LAUNCHER_OPTS=$quick" "$SPARK_HOME/bin/spark-class")
  local anywhere_on_loopback=(--host 127.0.0.1 --port 0 --webui-port 0)
  start_daemon master "${daemon[@]}" org.apache.spark.deploy.master.Master \
    "${anywhere_on_loopback[@]}"
  await "the master was ready" grep -q 'New state: ALIVE' "$FARO_CLUSTER_DIR/master.log"
  FARO_CLUSTER_MASTER=$(master_says 'Starting Spark master at (spark://[0-9.:]+)')
  FARO_CLUSTER_UI=http://127.0.0.1:$(master_says "service 'MasterUI' on port ([0-9]+)")
  export FARO_CLUSTER_MASTER FARO_CLUSTER_UI

  for name in worker1 worker2; do
    start_daemon "$name" "${daemon[@]}" org.apache.spark.deploy.worker.Worker \
      "${anywhere_on_loopback[@]}" --cores 2 --memory 2g --work-dir "$FARO_CLUSTER_DIR/$name" \
      "$FARO_CLUSTER_MASTER"
  done
  await "both workers had joined" workers_have_joined
}
