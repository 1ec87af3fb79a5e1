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
 * is set. For each number of PARTITIONS it prints that, the summed seconds of the map tasks, the
 * seconds of the query, each the least of ROUNDS, and the shuffle's megabytes.
 *
 * <p>Arguments: ROWS ROUNDS key|round-robin PARTITIONS...
 */
public final class Repartition {
  private static final int MAP_TASKS = 4;

  private static final class Totals extends SparkListener {
    long mapMillis;
    long bytes;
    long rowsRead;
    long queryNanos;

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      TaskMetrics metrics = task.taskMetrics();
      if (task.taskType().equals("ShuffleMapTask")) {
        mapMillis += metrics.executorRunTime();
      }
      bytes += metrics.shuffleWriteMetrics().bytesWritten();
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
    // Spark has one writer for up to 200 partitions, and another for more.
    for (int partitions : new int[] {200, 400, 200, 400}) {
      bench.run(rows / 10, partitions);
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
    Totals best = run(rows, partitions);
    for (int round = 1; round < rounds; round++) {
      Totals next = run(rows, partitions);
      best.mapMillis = Math.min(best.mapMillis, next.mapMillis);
      best.queryNanos = Math.min(best.queryNanos, next.queryNanos);
    }
    System.out.printf(Locale.ROOT, "%d %.3f %.3f %.1f%n", partitions, best.mapMillis / 1e3,
        best.queryNanos / 1e9, best.bytes / 1e6);
  }

  private Totals run(long rows, int partitions) throws TimeoutException {
    Dataset<Row> table =
        spark.range(0, rows, 1, MAP_TASKS).selectExpr("id", "id * 7 AS b", "id % 1000 AS c");
    Dataset<Row> moved =
        byKey ? table.repartition(partitions, functions.col("id")) : table.repartition(partitions);
    System.gc(); // It also has Spark remove the last round's files.
    Totals totals = new Totals();
    spark.sparkContext().addSparkListener(totals);
    long start = System.nanoTime();
    moved.write().format("noop").mode("overwrite").save();
    totals.queryNanos = System.nanoTime() - start;
    spark.sparkContext().listenerBus().waitUntilEmpty(120_000);
    spark.sparkContext().removeSparkListener(totals);
    if (totals.rowsRead != rows) {
      throw new IllegalStateException(totals.rowsRead + " of " + rows + " rows arrived");
    }
    return totals;
  }
}
