package io.faro.spark.holder;

import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;

/**
 * Sizes YARN's containers. Spark takes spark.executor.memory for its heap, and YARN kills what
 * exceeds that and the overhead. But faro's memory is native, and Spark's JVM only looks on. So the
 * JVM gets a small heap, and all of faro's memory is asked for as overhead.
 */
final class YarnContainers {
  private static final long HEAP_MEGABYTES = 512;
  private static final long LEAST_OVERHEAD_MEGABYTES = 384;
  private static final String EXECUTOR_MEGABYTES = "spark.faro.holder.executorMegabytes";
  /** YARN may limit address space too, of which a JVM takes a gigabyte that it does not need. */
  private static final String SMALL_JVM =
      "-XX:CompressedClassSpaceSize=128m -XX:ReservedCodeCacheSize=96m ";

  private YarnContainers() {}

  static void sizeExecutors(SparkConf conf) {
    conf.set(EXECUTOR_MEGABYTES, Long.toString(size(conf, "executor")));
    // Spark knows this limit only in standalone mode.
    if (conf.contains("spark.cores.max")) {
      int most = Math.max(1, conf.getInt("spark.cores.max", 0) / cores(conf, "executor"));
      int wanted = Math.min(most, conf.getInt("spark.executor.instances", most));
      conf.set("spark.executor.instances", Integer.toString(wanted));
    }
    // The faro driver does the waiting, and tells the user what for.
    conf.set("spark.scheduler.minRegisteredResourcesRatio", "0");
  }

  static void sizeDriver(SparkConf conf) {
    size(conf, "driver");
  }

  /** These four are for a configuration that has been sized. A role is executor or driver. */
  static long executorBytes(SparkConf conf) {
    return conf.getLong(EXECUTOR_MEGABYTES, 0) << 20;
  }

  static int executors(SparkConf conf) {
    return conf.getInt("spark.executor.instances", 2);
  }

  static long megabytes(SparkConf conf, String role) {
    return HEAP_MEGABYTES + megabytesOf(conf.get("spark." + role + ".memoryOverhead"));
  }

  static int cores(SparkConf conf, String role) {
    return conf.getInt("spark." + role + ".cores", 1);
  }

  /** Returns the megabytes that were meant for faro. */
  private static long size(SparkConf conf, String role) {
    String prefix = "spark." + role + ".";
    long own = megabytesOf(conf.get(prefix + "memory", "1g"));
    long share = (long) (own * conf.getDouble(prefix + "memoryOverheadFactor", 0.1));
    long overhead = megabytesOf(
        conf.get(prefix + "memoryOverhead", Math.max(share, LEAST_OVERHEAD_MEGABYTES) + "m"));
    conf.set(prefix + "memory", HEAP_MEGABYTES + "m")
        .set(prefix + "memoryOverhead", (own + overhead) + "m")
        .set(prefix + "extraJavaOptions", SMALL_JVM + conf.get(prefix + "extraJavaOptions", ""));
    return own;
  }

  private static long megabytesOf(String size) {
    return JavaUtils.byteStringAsMb(size);
  }
}
