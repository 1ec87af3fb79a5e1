package io.faro.spark.holder;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
 *   set KEY VALUE                    submitted EXECUTOR_BYTES EXECUTORS
 *   ship NAME PATH                   queued APPLICATION QUEUE REASON
 *   submit                           added EXECUTOR HOST CORES
 *   start TASK EXECUTOR              removed EXECUTOR
 *   input TASK BYTES                 output TASK LINE
 *   stop TASK                        ended TASK CAUSE LAST_WORDS
 *                                    failed EXCEPTION
 *                                    refused MESSAGE
 *                                    encrypts
 * In cluster mode, in place of submit
 *   deploy                           key LINE
 *   begin BYTES                      stdout BYTES, stderr BYTES
 *                                    exited STATUS
 * </pre>
 */
public final class Holder {
  /** What spark-submit has set, and the holder cannot do without. */
  private static final Set<String> KEPT_KEYS = Set.of("spark.jars", "spark.submit.deployMode");

  private static final long MILLISECONDS_TO_STOP = 10_000;

  private final SparkConf conf = new SparkConf().setIfMissing("spark.ui.enabled", "false");
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final Map<String, HeldTask> tasks = new ConcurrentHashMap<>();
  private final CompletableFuture<byte[]> driverInput = new CompletableFuture<>();
  private Path archive;
  private String program;
  private volatile SparkContext context;

  private interface Submission {
    void run() throws Exception;
  }

  private Holder() {}

  /** In YARN's application master, which has been given the settings and the archive. */
  Holder(Path archive, String program) {
    this.archive = archive;
    this.program = program;
  }

  public static void main(String[] arguments) throws IOException {
    new Holder().obey(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    exit();
  }

  /** Returns when the lines end. */
  void obey(Reader lines) throws IOException {
    BufferedReader input = new BufferedReader(lines);
    try {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        obey(Line.parse(line));
      }
    } catch (RuntimeException error) {
      Line.say("failed", error.toString());
    }
  }

  void stop() {
    if (context != null) {
      context.stop();
    }
  }

  private void obey(Line line) {
    switch (line.text(0)) {
      case "set" -> {
        if (!KEPT_KEYS.contains(line.text(1))) {
          conf.set(line.text(1), line.text(2));
        }
      }
      case "ship" -> {
        program = files.isEmpty() ? line.text(1) : program;
        files.put(line.text(1), Path.of(line.text(2)));
      }
      case "submit" -> attempt(this::submit);
      case "deploy" -> attempt(() -> YarnSubmission.run(conf, files, driverInput));
      case "begin" -> driverInput.complete(line.bytes(1));
      case "start" -> start(line.text(1), line.text(2));
      case "input" -> tasks.computeIfPresent(line.text(1), (id, task) -> task.feed(line.bytes(2)));
      case "stop" -> tasks.computeIfPresent(line.text(1), (id, task) -> task.stop());
      default -> throw new IllegalArgumentException("faro-spark.jar is of another faro release");
    }
  }

  /** It runs in the background, since the driver may die while the cluster keeps Spark waiting. */
  private void attempt(Submission submission) {
    inBackground(() -> {
      try {
        if (conf.getBoolean("spark.io.encryption.enabled", false)) {
          Line.say("encrypts");
        } else {
          submission.run();
        }
      } catch (YarnApplication.Refusal refusal) {
        Line.say("refused", refusal.getMessage());
      } catch (Exception error) { // Scala throws checked exceptions without declaring them.
        Line.say("failed", error.toString());
      }
    });
  }

  private void submit() throws Exception {
    // A task stays on the executor that it is meant for, and faro decides when to run another.
    conf.set("spark.locality.wait", "365d")
        .set("spark.locality.wait.process", "365d")
        .set("spark.task.cpus", "1")
        .set("spark.task.maxFailures", "1")
        .set("spark.speculation", "false")
        .set("spark.excludeOnFailure.enabled", "false")
        .set("spark.dynamicAllocation.enabled", "false")
        .set("spark.ui.showConsoleProgress", "false");
    boolean onYarn = conf.get("spark.master").equals("yarn");
    YarnApplication application = null;
    if (archive == null) {
      archive = Shipment.pack(files);
      if (onYarn) {
        YarnContainers.sizeExecutors(conf);
        application = new YarnApplication(conf, "executor");
        inBackground(application::announceWait);
      }
    }
    SparkContext started = new SparkContext(Executors.listenTo(conf));
    if (application != null) {
      application.expectOwnEnd();
    }
    started.addArchive(archive.toUri() + "#" + Shipment.FOLDER);
    context = started;
    long bytes =
        onYarn ? YarnContainers.executorBytes(conf) : (long) started.executorMemory() << 20;
    Line.say("submitted", Long.toString(bytes),
        Integer.toString(onYarn ? YarnContainers.executors(conf) : 0));
    inBackground(() -> StandaloneWorkers.refuseIfTooSmall(started));
    Executors.announce(this::stopTasksOn);
  }

  private void start(String id, String executor) {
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

  static String size(int cores, long megabytes) {
    return cores + (cores == 1 ? " core and " : " cores and ") + megabytes + " MiB";
  }

  static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "faro-holder");
    thread.setDaemon(true);
    // Such as a missing method in another release of Spark. The driver would wait in vain.
    thread.setUncaughtExceptionHandler((unused, error) -> Line.say("failed", error.toString()));
    thread.start();
  }
}
