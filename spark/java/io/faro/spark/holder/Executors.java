package io.faro.spark.holder;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;

/**
 * Tells the faro driver of Spark's executors as they come and go. Spark makes this listener itself,
 * so that it misses none that comes while the context starts.
 */
public final class Executors extends SparkListener {
  private static final String LISTENERS = "spark.extraListeners";
  private static final BlockingQueue<SparkListenerEvent> EVENTS = new LinkedBlockingQueue<>();
  private static final Map<String, String> HOSTS = new ConcurrentHashMap<>();

  public Executors() {}

  static SparkConf listenTo(SparkConf conf) {
    return conf.set(LISTENERS, Executors.class.getName() + "," + conf.get(LISTENERS, ""));
  }

  /** Null once the executor is gone. */
  static String hostOf(String executor) {
    return HOSTS.get(executor);
  }

  /** Returns when Spark ends the application. */
  static void announce(Consumer<String> onRemoved) throws InterruptedException {
    while (true) {
      SparkListenerEvent event = EVENTS.take();
      if (event instanceof SparkListenerExecutorAdded added) {
        String host = added.executorInfo().executorHost();
        HOSTS.put(added.executorId(), host);
        Line.say(
            "added", added.executorId(), host, Integer.toString(added.executorInfo().totalCores()));
      } else if (event instanceof SparkListenerExecutorRemoved removed) {
        HOSTS.remove(removed.executorId());
        Line.say("removed", removed.executorId());
        onRemoved.accept(removed.executorId());
      } else {
        announceEnd();
        return;
      }
    }
  }

  static void announceEnd() {
    Line.say("failed", "the cluster has ended the application; its manager's log says why");
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded added) {
    EVENTS.add(added);
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
    EVENTS.add(removed);
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    EVENTS.add(end);
  }
}
