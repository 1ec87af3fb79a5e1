package io.faro.spark;

import io.faro.spark.service.ServiceSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.internal.config.package$;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.network.util.JavaUtils;
import scala.Tuple2;

/** What an application's settings mean for faro's writer and reader. */
final class Settings {
  private static final package$ SPARK = package$.MODULE$;

  private static final String MAX_MEMORY = "spark.faro.writer.maxMemory";
  private static final String MAX_TOTAL_MEMORY = "spark.faro.writer.maxTotalMemory";
  private static final String READER = "spark.faro.reader.enabled";
  /** The native code knows none of these. */
  private static final List<String> OF_THE_JAR =
      List.of(MAX_MEMORY, MAX_TOTAL_MEMORY, READER, Fallbacks.REQUIRED, ServiceSettings.ADDRESSES,
          ServiceSettings.SECRET_FILE, ServiceSettings.REPLICAS);

  /** Spark counts it as heap, but it comes out of the executor's overhead. */
  private static final long DEFAULT_MAX_MEMORY_ON_HEAP = 64 << 20;

  /** These tune Spark's writers or codecs, and change no result. */
  private static final List<String> ONLY_FOR_SPARK = List.of("spark.file.transferTo",
      "spark.io.compression.lzf.parallel.enabled", "spark.io.compression.zstd.bufferPool.enabled",
      "spark.io.compression.zstd.strategy", "spark.io.compression.zstd.workers",
      "spark.shuffle.file.buffer", "spark.shuffle.file.merge.buffer",
      "spark.shuffle.localDisk.file.output.buffer", "spark.shuffle.sort.initialBufferSize",
      "spark.shuffle.sort.useRadixSort", "spark.shuffle.spill.diskWriteBufferSize",
      "spark.shuffle.unsafe.fastMergeEnabled", "spark.shuffle.unsafe.file.output.buffer");

  private final SparkConf conf;
  private final long recordsPerSpill;
  private final long bytesPerSpill;
  private final boolean syncs;
  private final long maxMemory; // 0 if it is unset.
  private final MemoryCap memoryCap;
  private final boolean reads;

  Settings(SparkConf conf) {
    this.conf = conf;
    recordsPerSpill = Math.max(1, number(SPARK.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD()));
    bytesPerSpill =
        conf.getSizeAsBytes("spark.shuffle.spill.maxSizeInBytesForSpillThreshold", Long.MAX_VALUE);
    syncs = flag(SPARK.SHUFFLE_SYNC());
    maxMemory = sizeOf(MAX_MEMORY);
    long cap = sizeOf(MAX_TOTAL_MEMORY);
    memoryCap = new MemoryCap(cap > 0
            ? cap
            : Math.max(maxMemory, MemoryCap.byDefault(conf, Runtime.getRuntime().maxMemory())));
    reads = switchOf(conf, READER, true);
    for (Tuple2<String, String> setting : conf.getAll()) {
      if (hasPrefix(setting._1(), "spark.faro.network.")) {
        throw new IllegalArgumentException(
            "faro: " + setting._1() + " has no effect, since Spark moves the blocks; unset it");
      }
    }
  }

  /** The spark.faro.* settings that the native code judges, each as KEY=VALUE. */
  List<String> ownOfFaro() {
    return matching(key
        -> hasPrefix(key, "spark.faro.") && OF_THE_JAR.stream().noneMatch(key::equalsIgnoreCase));
  }

  /** Those, and Spark's for the files and codecs. */
  List<String> forFaro() {
    // Many SQL rows have one width. The application's own value comes later, and wins.
    List<String> all = new ArrayList<>(List.of("spark.faro.lz4.fixedWidthRows=true"));
    all.addAll(ownOfFaro());
    all.addAll(matching(key -> key.startsWith("spark.io.compression.")));
    // Spark's readers go by these, so they come last, and as Spark reads them.
    for (ConfigEntry<?> entry : List.of(SPARK.IO_COMPRESSION_CODEC(), SPARK.SHUFFLE_COMPRESS(),
             SPARK.SHUFFLE_CHECKSUM_ENABLED(), SPARK.SHUFFLE_CHECKSUM_ALGORITHM())) {
      all.add(entry.key() + "=" + conf.get(entry));
    }
    return all;
  }

  /** The keys that are set, but that faro's writer has no use for. */
  List<String> unused() {
    return ONLY_FOR_SPARK.stream().filter(conf::contains).toList();
  }

  /** Why only Spark may write, or null. */
  String obstacle() {
    if (flag(SPARK.IO_ENCRYPTION_ENABLED())) {
      return "spark.io.encryption.enabled is on, and faro does not encrypt its files";
    }
    ConfigEntry<String> storage = SPARK.SHUFFLE_IO_PLUGIN_CLASS();
    if (!List.of(storage.defaultValueString(), ServiceSettings.STORAGE)
            .contains(conf.get(storage))) {
      return storage.key() + " is set, and faro writes only to local disks";
    }
    return null;
  }

  /** Whether faro's reader and resolver serve. They need no native code. */
  boolean reads() {
    return reads && obstacle() == null;
  }

  MemoryCap memoryCap() {
    return memoryCap;
  }

  boolean compresses() {
    return flag(SPARK.SHUFFLE_COMPRESS());
  }

  boolean syncs() {
    return syncs;
  }

  long recordsPerSpill() {
    return recordsPerSpill;
  }

  /** A writer spills rather than take more. */
  long memoryLimit(MemoryMode mode) {
    long fallback = mode == MemoryMode.ON_HEAP ? DEFAULT_MAX_MEMORY_ON_HEAP : Long.MAX_VALUE;
    return Math.min(bytesPerSpill, maxMemory > 0 ? maxMemory : fallback);
  }

  /** Returns null if it is unset. As in the native code, a key's letter case does not matter. */
  private static String valueOf(SparkConf conf, String key) {
    for (Tuple2<String, String> setting : conf.getAll()) {
      if (setting._1().equalsIgnoreCase(key)) {
        return setting._2().trim();
      }
    }
    return null;
  }

  static boolean switchOf(SparkConf conf, String key, boolean fallback) {
    String value = valueOf(conf, key);
    if (value != null && !value.matches("(?i)true|false")) {
      throw new IllegalArgumentException(
          "faro: " + key + " must be true or false, not '" + value + "'");
    }
    return value == null ? fallback : Boolean.parseBoolean(value);
  }

  /** Returns 0 if it is unset. */
  private long sizeOf(String key) {
    String value = valueOf(conf, key);
    if (value == null) {
      return 0;
    }
    String problem = "faro: " + key + " must be a size of at least 1m, not '" + value + "'";
    long bytes;
    try {
      bytes = JavaUtils.byteStringAsBytes(value);
    } catch (IllegalArgumentException failure) {
      throw new IllegalArgumentException(problem, failure);
    }
    if (bytes < 1 << 20) {
      throw new IllegalArgumentException(problem);
    }
    return bytes;
  }

  private static boolean hasPrefix(String key, String prefix) {
    return key.toLowerCase(Locale.ROOT).startsWith(prefix);
  }

  private List<String> matching(Predicate<String> wanted) {
    List<String> assignments = new ArrayList<>();
    for (Tuple2<String, String> setting : conf.getAll()) {
      if (wanted.test(setting._1())) {
        assignments.add(setting._1() + "=" + setting._2());
      }
    }
    return assignments;
  }

  private boolean flag(ConfigEntry<Object> entry) {
    return (Boolean) conf.get(entry);
  }

  private long number(ConfigEntry<Object> entry) {
    return ((Number) conf.get(entry)).longValue();
  }
}
