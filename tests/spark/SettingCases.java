import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;

/** A setting is honoured, refused, or named in the log. */
public final class SettingCases {
  /** No plugin of faro's answers to its name. */
  public static final class OwnCodec extends LZ4CompressionCodec {
    public OwnCodec(SparkConf conf) {
      super(conf);
    }
  }

  public static final class OwnStorage extends LocalDiskShuffleDataIO {
    public OwnStorage(SparkConf conf) {
      super(conf);
    }
  }

  private SettingCases() {}

  static void run() {
    fallsBack("spark.io.encryption.enabled=true", "does not encrypt");
    fallsBack("spark.io.compression.codec=SettingCases$OwnCodec", "SettingCases$OwnCodec");
    fallsBack("spark.shuffle.sort.io.plugin.class=SettingCases$OwnStorage", "only to local disks");
    fallsBack("spark.io.compression.zstd.level=-200000", "zstd.level");
    refused("spark.faro.writer.maxMemory=lots", "must be a size");
    refused("spark.faro.writer.maxMemory=64", "at least 1m");
    refused(
        "spark.faro.writer.maxTotalMemory=0", "spark.faro.writer.maxTotalMemory must be a size");
    refused("spark.faro.reader.enabled=no", "must be true or false");
    refused("spark.faro.writter=1", "spark.faro.writter (from faro_options) is no setting");
    refused("spark.faro.network.bindAddress=127.0.0.1", "has no effect");
    refused("spark.faro.plugins=missing.so", "missing.so");
    refused("spark.faro.required=yes", "spark.faro.required");
    Suite.test("a required writer", SettingCases::required);
    Suite.test("log lines and counters", SettingCases::linesAndCounters);
  }

  private static void fallsBack(String setting, String reason) {
    Suite.test(setting, () -> {
      Log.begin();
      try (App app = App.faro("spark.io.compression.codec=zstd", setting)) {
        AnswerCases.compareFallback(app, "RDD groupByKey", Jobs.GROUPED);
      }
      Log.expectOneLine("Spark's own writer takes", reason);
    });
  }

  private static void refused(String setting, String message) {
    Suite.test(setting,
        ()
            -> Suite.expectFailure(
                IllegalArgumentException.class, message, () -> App.faro(setting).close()));
  }

  private static void required() throws Exception {
    String required = "spark.faro.required=true";
    Suite.expectFailure(IllegalStateException.class, "does not encrypt",
        () -> App.faro(required, "spark.io.encryption.enabled=true").close());
    try (App app = App.faro(required)) {
      AnswerCases.compareFallback(app, "combined", Jobs.COMBINED);
    }
  }

  private static void linesAndCounters() throws Exception {
    Log.begin();
    try (App app = App.faro("spark.shuffle.file.buffer=1m")) {
      app.runOnFaro(() -> Jobs.GROUPED.apply(app));
      app.runOnFallback(() -> Jobs.COMBINED.apply(app));
      app.runOnFallback(() -> Jobs.COMBINED.apply(app));
      var metrics = SparkEnv.get().metricsSystem().getSourcesByName("faro").head().metricRegistry();
      Suite.expectEqual(3L, metrics.counter("faroMapTasks").getCount(), "faroMapTasks");
      Suite.expectEqual(6L, metrics.counter("fallbackMapTasks").getCount(), "fallbackMapTasks");
    }
    Log.expectOneLine("Spark's own writer takes", "does not combine");
    Log.expectOneLine("apply only where", "spark.shuffle.file.buffer");
  }
}
