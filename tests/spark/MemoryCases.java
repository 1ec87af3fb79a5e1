import io.faro.spark.MemoryCap;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import scala.Tuple2;

/** The cap that an executor's writers share. */
final class MemoryCases {
  private static final long MIB = 1 << 20;
  private static final AtomicLong PEAK = new AtomicLong();
  private static volatile CyclicBarrier together;

  /** The cap in MiB for a heap of 10 GiB, and the settings after `spark.`. */
  private static final List<String> DEFAULTS = List.of("256 master=yarn",
      "256 master=spark://localhost:1 kubernetes.memoryOverheadFactor=0.5",
      "96 master=yarn executor.memoryOverheadFactor=0.01",
      "512 master=yarn executor.memoryOverheadFactor=0.2",
      "50 master=yarn executor.memoryOverhead=200 executor.memoryOverheadFactor=0.2",
      "768 master=yarn executor.memoryOverhead=3g driver.memoryOverhead=1g",
      "256 master=local[8] executor.memoryOverhead=3g",
      "100 master=local driver.memoryOverhead=400m",
      "768 master=local-cluster[2,1,1024] executor.memoryOverhead=3g",
      "1280 master=k8s://host kubernetes.memoryOverheadFactor=0.5",
      "512 master=k8s://host kubernetes.memoryOverheadFactor=0.5 executor.memoryOverheadFactor=0.2",
      "256 master=k8s://host kubernetes.memoryOverheadFactor=0.4 kubernetes.resource.type=python",
      "256 master=yarn memory.offHeap.size=1g");

  private MemoryCases() {}

  static void run() {
    Suite.test("the cap by default", MemoryCases::defaults);
    Suite.test("a cap from the overhead", () -> shared("spark.driver.memoryOverhead=96m"));
    Suite.test("a cap that is set",
        ()
            -> shared("spark.faro.writer.maxTotalMemory=24m", "spark.faro.writer.maxMemory=1g",
                "spark.memory.offHeap.enabled=true", "spark.memory.offHeap.size=200m"));
    Suite.test("a writer's limit above the default cap",
        () -> shared("spark.driver.memoryOverhead=8m", "spark.faro.writer.maxMemory=24m"));
  }

  private static void defaults() {
    for (String line : DEFAULTS) {
      List<String> words = List.of(line.split("[ =]"));
      SparkConf conf = new SparkConf(false);
      for (int key = 1; key < words.size(); key += 2) {
        conf.set("spark." + words.get(key), words.get(key + 1));
      }
      Suite.expectEqual(
          Long.parseLong(words.get(0)) * MIB, MemoryCap.byDefault(conf, 10240 * MIB), line);
      conf.set("spark.memory.offHeap.enabled", "true");
      Suite.expectEqual(Long.MAX_VALUE, MemoryCap.byDefault(conf, MIB), "off the heap, " + line);
    }
  }

  /** The settings make a cap of 24 MiB, and each task writes 14 MB. */
  private static void shared(String... settings) throws Exception {
    String[] all = Arrays.copyOf(settings, settings.length + 1);
    all[settings.length] = "spark.master=local[4]";
    try (App app = App.faro(all)) {
      Suite.expect(write(app, 4).mapSpilledDisk > 0, "four writers spill");
      Suite.expect(PEAK.get() > 12 * MIB && PEAK.get() <= 26 * MIB, "they share 24 MiB: " + PEAK);
      Suite.expectEqual(0L, write(app, 1).mapSpilledDisk, "what a lone writer spills afterwards");
    }
  }

  /** The tasks keep in step, and note what they hold together. */
  private static App.Run<Long> write(App app, int tasks) throws Exception {
    PEAK.set(0);
    together = new CyclicBarrier(tasks,
        ()
            -> PEAK.accumulateAndGet(
                SparkEnv.get().memoryManager().executionMemoryUsed(), Math::max));
    App.Run<Long> run =
        app.runOnFaro(()
                          -> app.context.parallelize(Collections.nCopies(tasks, 0), tasks)
                              .flatMap(ignored -> IntStream.range(0, 14_000).iterator())
                              .mapToPair(MemoryCases::row)
                              .partitionBy(new HashPartitioner(4))
                              .count());
    Suite.expectEqual(14_000L * tasks, run.result, "rows");
    return run;
  }

  private static Tuple2<Integer, byte[]> row(int number) throws Exception {
    if (number % 500 == 0) {
      together.await(2, TimeUnit.MINUTES);
    }
    byte[] value = new byte[1000];
    new Random(number).nextBytes(value);
    return new Tuple2<>(number, value);
  }
}
