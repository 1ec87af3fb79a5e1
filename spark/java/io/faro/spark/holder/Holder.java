package io.faro.spark.holder;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/**
 * The Spark application that holds a cluster's resources for a faro driver, which starts it with
 * spark-submit. Its tasks run faro's executors, one on each of Spark's. It ends when its stdin
 * does.
 *
 * <pre>
 * From the driver                  To the driver
 *   set KEY VALUE                    submitted EXECUTOR_BYTES
 *   ship NAME PATH                   added EXECUTOR HOST CORES
 *   submit                           removed EXECUTOR
 *   start TASK EXECUTOR              output TASK LINE
 *   input TASK BYTES                 ended TASK CAUSE LAST_WORDS
 *   stop TASK                        failed MESSAGE
 *                                    refused WANTED LARGEST
 *                                    encrypts
 * </pre>
 */
public final class Holder {
  /** What spark-submit has set, and the holder cannot do without. */
  private static final Set<String> KEPT_KEYS = Set.of("spark.jars", "spark.submit.deployMode");

  private static final long MILLISECONDS_TO_STOP = 10_000;

  private final SparkConf conf = new SparkConf().setIfMissing("spark.ui.enabled", "false");
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final Map<String, HeldTask> tasks = new ConcurrentHashMap<>();
  private volatile SparkContext context;

  private Holder() {}

  public static void main(String[] arguments) throws IOException {
    Holder holder = new Holder();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    try {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        holder.obey(Line.parse(line));
      }
    } catch (RuntimeException error) {
      Line.say("failed", error.toString());
    }
    exit();
  }

  private void obey(Line line) {
    switch (line.text(0)) {
      case "set" -> {
        if (!KEPT_KEYS.contains(line.text(1))) {
          conf.set(line.text(1), line.text(2));
        }
      }
      case "ship" -> files.put(line.text(1), Path.of(line.text(2)));
      // In the background, since the driver may die while the cluster keeps Spark waiting.
      case "submit" -> inBackground(this::submit);
      case "start" -> start(line.text(1), line.text(2));
      case "input" -> tasks.computeIfPresent(line.text(1), (id, task) -> task.feed(line.bytes(2)));
      case "stop" -> tasks.computeIfPresent(line.text(1), (id, task) -> task.stop());
      default -> throw new IllegalArgumentException("faro-spark.jar is of another faro release");
    }
  }

  private void submit() {
    // A task stays on the executor that it is meant for, and faro decides when to run another.
    conf.set("spark.locality.wait", "365d")
        .set("spark.locality.wait.process", "365d")
        .set("spark.task.cpus", "1")
        .set("spark.task.maxFailures", "1")
        .set("spark.speculation", "false")
        .set("spark.excludeOnFailure.enabled", "false")
        .set("spark.dynamicAllocation.enabled", "false")
        .set("spark.ui.showConsoleProgress", "false");
    try {
      if (conf.getBoolean("spark.io.encryption.enabled", false)) {
        Line.say("encrypts");
        return;
      }
      Path archive = Shipment.pack(files);
      SparkContext started = new SparkContext(Executors.listenTo(conf));
      started.addArchive(archive.toUri() + "#" + Shipment.FOLDER);
      context = started;
      Line.say("submitted", Long.toString(started.executorMemory() * (1L << 20)));
      inBackground(() -> StandaloneWorkers.refuseIfTooSmall(started));
      Executors.announce(this::stopTasksOn);
    } catch (Exception error) { // Scala throws checked exceptions without declaring them.
      Line.say("failed", error.toString());
    }
  }

  private void start(String id, String executor) {
    String program = files.keySet().iterator().next();
    HeldTask task = new HeldTask(context, id, executor, program);
    tasks.put(id, task);
    inBackground(() -> {
      task.run();
      tasks.remove(id);
    });
  }

  private void stopTasksOn(String executor) {
    tasks.values().forEach(task -> task.executorRemoved(executor));
  }

  /** Spark's shutdown hook gives the resources back. If it hangs, the closed connections do. */
  private static void exit() {
    inBackground(() -> {
      try {
        Thread.sleep(MILLISECONDS_TO_STOP);
      } catch (InterruptedException error) {
        Thread.currentThread().interrupt();
      }
      Runtime.getRuntime().halt(1);
    });
    System.exit(0);
  }

  static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "faro-holder");
    thread.setDaemon(true);
    // Such as a missing method in another release of Spark. The driver would wait in vain.
    thread.setUncaughtExceptionHandler((unused, error) -> Line.say("failed", error.toString()));
    thread.start();
  }
}
