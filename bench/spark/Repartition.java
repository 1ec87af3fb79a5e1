import io.faro.spark.FaroShuffleManager;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Repartitions ROWS rows of three longs, by `key` or `round-robin`, with whichever shuffle manager
 * is set. For each number of PARTITIONS it prints that, the summed seconds of the map tasks as the
 * least of ROUNDS, the seconds of the whole query, which only the last round runs to its end, and
 * the shuffle's megabytes.
 *
 * <p>Arguments: ROWS ROUNDS key|round-robin PARTITIONS...
 */
public final class Repartition {
  private static final int MAP_TASKS = 4;

  private static final class Totals extends SparkListener {
    long mapMillis;
    long bytes;
    long rowsWritten;
    long rowsRead;
    long queryNanos;

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      TaskMetrics metrics = task.taskMetrics();
      if (task.taskType().equals("ShuffleMapTask")) {
        mapMillis += metrics.executorRunTime();
      }
      bytes += metrics.shuffleWriteMetrics().bytesWritten();
      rowsWritten += metrics.shuffleWriteMetrics().recordsWritten();
      rowsRead += metrics.shuffleReadMetrics().recordsRead();
    }
  }

  private final SparkSession spark = SparkSession.builder().getOrCreate();
  private final boolean byKey;

  private Repartition(boolean byKey) {
    this.byKey = byKey;
  }

  public static void main(String[] arguments) throws TimeoutException {
    long rows = Long.parseLong(arguments[0]);
    int rounds = Integer.parseInt(arguments[1]);
    Repartition bench = new Repartition(arguments[2].equals("key"));
    int[] counts = Arrays.stream(arguments).skip(3).mapToInt(Integer::parseInt).toArray();
    // This warms up Spark's writer for up to 200 partitions, and the one for more.
    for (int round = 0; round < 6; round++) {
      bench.run(rows / 20, round % 2 == 0 ? 200 : 201, round < 2);
    }
    for (int partitions : counts) {
      bench.report(rows, rounds, partitions);
    }
    if (SparkEnv.get().shuffleManager() instanceof FaroShuffleManager faro &&
        faro.fallbackMapTasks() > 0) {
      throw new IllegalStateException("Spark's own writer ran in faro's place");
    }
    bench.spark.stop();
  }

  private void report(long rows, int rounds, int partitions) throws TimeoutException {
    long mapMillis = Long.MAX_VALUE;
    for (int round = 1; round < rounds; round++) {
      mapMillis = Math.min(mapMillis, run(rows, partitions, false).mapMillis);
    }
    Totals whole = run(rows, partitions, true);
    System.out.printf(Locale.ROOT, "%d %.3f %.3f %.1f%n", partitions,
        Math.min(mapMillis, whole.mapMillis) / 1e3, whole.queryNanos / 1e9, whole.bytes / 1e6);
  }

  private Totals run(long rows, int partitions, boolean whole) throws TimeoutException {
    Dataset<Row> table =
        spark.range(0, rows, 1, MAP_TASKS).selectExpr("id", "id * 7 AS b", "id % 1000 AS c");
    Dataset<Row> moved =
        byKey ? table.repartition(partitions, functions.col("id")) : table.repartition(partitions);
    System.gc(); // It also has Spark remove the last round's files.
    Totals totals = new Totals();
    spark.sparkContext().addSparkListener(totals);
    long start = System.nanoTime();
    if (whole) {
      moved.write().format("noop").mode("overwrite").save();
    } else {
      moved.queryExecution().toRdd(); // Adaptive execution runs the map stage to plan the rest.
    }
    totals.queryNanos = System.nanoTime() - start;
    spark.sparkContext().listenerBus().waitUntilEmpty(120_000);
    spark.sparkContext().removeSparkListener(totals);
    if (totals.rowsWritten != rows || totals.rowsRead != (whole ? rows : 0)) {
      throw new IllegalStateException("of " + rows + " rows, " + totals.rowsWritten +
          " were written and " + totals.rowsRead + " read");
    }
    return totals;
  }
}
