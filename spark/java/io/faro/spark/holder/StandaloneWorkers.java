package io.faro.spark.holder;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.deploy.DeployMessages;
import org.apache.spark.deploy.master.WorkerInfo;
import org.apache.spark.rpc.RpcAddress;
import scala.reflect.ClassTag;

/**
 * All that the holder knows of standalone mode. Other managers refuse an executor that is larger
 * than their machines, but this one would keep the application waiting.
 */
final class StandaloneWorkers {
  private static final String SCHEME = "spark://";

  private StandaloneWorkers() {}

  /** Without any worker, the application waits for one. */
  static void refuseIfTooSmall(SparkContext context) {
    int cores = context.getConf().getInt("spark.executor.cores", 1);
    int memory = context.executorMemory();
    List<WorkerInfo> workers = of(context);
    if (workers.stream().anyMatch(worker -> worker.cores() >= cores && worker.memory() >= memory)) {
      return;
    }
    workers.stream()
        .max(Comparator.comparingInt(WorkerInfo::cores).thenComparingInt(WorkerInfo::memory))
        .ifPresent(largest
            -> Line.say("refused",
                "the Spark cluster can never grant an executor with " + Holder.size(cores, memory) +
                    ": its largest worker has " + Holder.size(largest.cores(), largest.memory()) +
                    "; lower spark.executor.cores or spark.executor.memory"));
  }

  private static List<WorkerInfo> of(SparkContext context) {
    if (!context.master().startsWith(SCHEME)) {
      return List.of();
    }
    for (String master : context.master().substring(SCHEME.length()).split(",")) {
      try {
        DeployMessages.MasterStateResponse state =
            context.env()
                .rpcEnv()
                .setupEndpointRef(RpcAddress.fromSparkURL(SCHEME + master), "Master")
                .askSync(DeployMessages.RequestMasterState$.MODULE$,
                    ClassTag.apply(DeployMessages.MasterStateResponse.class));
        if (state.workers().length > 0) {
          return Arrays.stream(state.workers()).filter(WorkerInfo::isAlive).toList();
        }
      } catch (Exception error) { // A standby master may be down.
        System.err.println(error);
      }
    }
    return List.of();
  }
}
