package io.faro.spark.holder;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.Utils$;

/**
 * The faro executor that runs beside this Spark executor, whose log gets its output. Its stdin ends
 * with this JVM, and it then quits. An end is given as its cause and the last words.
 */
final class ExecutorProcess {
  private static final String FLAG = "--faro-remote-executor";
  private static final String KEY_MARK = "faro-executor-key ";
  private static final long SECONDS_TO_QUIT = 3;
  private static final int FIRST_SIGNAL_STATUS = 128;

  private static ExecutorProcess current;

  private final Process process;
  private final CompletableFuture<String> keyLine = new CompletableFuture<>();
  private final CountDownLatch outputEnded = new CountDownLatch(1);
  private volatile String lastWords = "";

  private ExecutorProcess(String program, String rack) throws IOException {
    ProcessBuilder builder =
        Shipment.command(Shipment.unpacked(), program, FLAG).redirectErrorStream(true);
    builder.environment().putIfAbsent("FARO_EXECUTOR_RACK", rack);
    String[] folders = Utils$.MODULE$.getOrCreateLocalRootDirs(SparkEnv.get().conf());
    builder.environment().put("FARO_EXECUTOR_DIRS", String.join(",", folders));
    process = builder.start();
    Holder.inBackground(this::copyOutput);
  }

  /** Returns the line with its key, or its end. */
  static String[] start(String program, String rack)
      throws ExecutionException, IOException, InterruptedException {
    ExecutorProcess started = replace(program, rack);
    String line = started.keyLine.get();
    return line != null ? new String[] {line} : started.awaitEnd();
  }

  /** Returns its end. If the task is cancelled first, so is the process. */
  static String[] feedAndWait(byte[] input) throws IOException, InterruptedException {
    ExecutorProcess running = running();
    try {
      running.process.getOutputStream().write(input);
      running.process.getOutputStream().flush();
      return running.awaitEnd();
    } finally {
      running.end();
    }
  }

  private static synchronized ExecutorProcess running() {
    return current;
  }

  private static synchronized ExecutorProcess replace(String program, String rack)
      throws IOException, InterruptedException {
    if (current != null) {
      current.end();
    }
    current = new ExecutorProcess(program, rack);
    return current;
  }

  private void copyOutput() {
    try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (!line.contains(KEY_MARK) || !keyLine.complete(line)) {
          System.err.println(line);
          lastWords = line;
        }
      }
    } catch (IOException error) {
      lastWords = error.toString();
    }
    keyLine.complete(null);
    outputEnded.countDown();
  }

  private String[] awaitEnd() throws InterruptedException {
    int status = process.waitFor();
    outputEnded.await(1, TimeUnit.SECONDS);
    if (status == 0) {
      return new String[] {"", ""};
    }
    String how = status > FIRST_SIGNAL_STATUS ? "ended by signal " + (status - FIRST_SIGNAL_STATUS)
                                              : "exited with status " + status;
    return new String[] {"its process " + how, lastWords};
  }

  private void end() throws InterruptedException {
    try {
      process.getOutputStream().close();
      process.waitFor(SECONDS_TO_QUIT, TimeUnit.SECONDS);
    } catch (IOException error) {
      lastWords = error.toString();
    } finally {
      process.destroyForcibly();
    }
  }
}
