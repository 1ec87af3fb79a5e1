import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import java.util.zip.Checksum;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Option;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Spark's side of interop_test.cpp. Each folder in ROOT/cases has settings and what faro wrote. It
 * gets "spark-read", which is what Spark found there, and "spark.bin", which is Spark's own
 * version. ROOT/job gets the scratch files of real jobs, and the records that their reducers
 * received.
 */
public final class Interop {
  private Interop() {}

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.local.dir", root.resolve("local").toString())
            .config("spark.sql.warehouse.dir", root.resolve("warehouse").toString())
            .config("spark.log.level", "ERROR")
            .config("spark.ui.enabled", false)
            .config("spark.cleaner.referenceTracking", false)
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.sql.artifact.isolation.enabled", false)
            .config("spark.shuffle.sort.bypassMergeThreshold", 5)
            .config("spark.shuffle.spill.numElementsForceSpillThreshold", 700)
            .getOrCreate();
    try (spark) {
      runJobs(spark, Files.createDirectory(root.resolve("job")));
      for (Path file : filesIn(root.resolve("local"))) {
        Path copy = root.resolve("job").resolve(root.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
      for (Path file : filesIn(root.resolve("cases"))) {
        if (file.endsWith("conf.properties")) runCase(file.getParent(), load(file));
      }
    }
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private static SparkConf load(Path file) throws IOException {
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      properties.load(in);
    }
    SparkConf conf = new SparkConf(false);
    for (String key : properties.stringPropertyNames()) conf.set(key, properties.getProperty(key));
    return conf;
  }

  // A failure stands in place of what was read, so that it fails only its own case.
  private static void runCase(Path folder, SparkConf conf) throws IOException {
    try {
      switch (conf.get("case.kind")) {
        case "codec" -> codec(folder, conf);
        case "stream" -> stream(folder, conf);
        case "hash" -> hash(folder, conf);
        default -> shuffle(folder, conf);
      }
    } catch (Exception e) {
      try (PrintWriter out =
               new PrintWriter(folder.resolve("spark-read").toFile(), StandardCharsets.UTF_8)) {
        e.printStackTrace(out);
      }
    }
  }

  private static void codec(Path folder, SparkConf conf) throws IOException {
    CompressionCodec codec = CompressionCodec$.MODULE$.createCodec(conf);
    byte[] raw;
    try (InputStream in =
             codec.compressedInputStream(Files.newInputStream(folder.resolve("faro.bin")))) {
      raw = in.readAllBytes();
    }
    Files.write(folder.resolve("spark-read"), raw);
    try (OutputStream out =
             codec.compressedOutputStream(Files.newOutputStream(folder.resolve("spark.bin")))) {
      out.write(raw, 0, raw.length / 3);
      out.flush();
      out.write(raw, raw.length / 3, raw.length - raw.length / 3);
    }
  }

  private static Serializer serializer(SparkConf conf) {
    boolean kryo = conf.get("spark.serializer").equals("kryo");
    return kryo ? new KryoSerializer(conf) : new JavaSerializer(conf);
  }

  private static void stream(Path folder, SparkConf conf) throws IOException {
    SerializerInstance serializer = serializer(conf).newInstance();
    List<Object> objects = new ArrayList<>();
    var in =
        serializer.deserializeStream(Files.newInputStream(folder.resolve("faro.bin"))).asIterator();
    while (in.hasNext()) objects.add(in.next());
    Files.write(folder.resolve("spark-read"), objects.stream().map(Json::of).toList());
    try (SerializationStream out =
             serializer.serializeStream(Files.newOutputStream(folder.resolve("spark.bin")))) {
      for (Object object : objects) out.writeObject(object, ClassTag.Any());
    }
  }

  private static void hash(Path folder, SparkConf conf) throws IOException {
    var in = serializer(conf)
                 .newInstance()
                 .deserializeStream(Files.newInputStream(folder.resolve("faro.bin")))
                 .asIterator();
    List<String> lines = new ArrayList<>();
    while (in.hasNext()) lines.add(String.valueOf(Objects.hashCode(in.next())));
    Files.write(folder.resolve("spark-read"), lines);
  }

  // Puts faro's files where Spark's own would be, and reads them as a reducer does.
  private static void shuffle(Path folder, SparkConf conf) throws IOException {
    SparkEnv env = SparkEnv.get();
    var disk = env.blockManager().diskBlockManager();
    for (Path file : filesIn(folder)) {
      String name = file.getFileName().toString();
      if (name.startsWith("shuffle_")) Files.copy(file, disk.getFile(name).toPath());
    }
    int shuffle = conf.getInt("case.shuffle", -1);
    String algorithm = conf.get("spark.shuffle.checksum.algorithm");
    var checksums = disk.getFile("shuffle_" + shuffle + "_0_0.checksum." + algorithm);
    HashPartitioner partitioner = new HashPartitioner(conf.getInt("case.partitions", -1));
    Serializer serializer = serializer(conf);
    SerializerManager streams = new SerializerManager(serializer, conf);
    SerializerInstance reader = serializer.newInstance();

    List<String> lines = new ArrayList<>();
    for (int partition = 0; partition < partitioner.numPartitions(); partition++) {
      ShuffleBlockId id = new ShuffleBlockId(shuffle, 0, partition);
      ManagedBuffer block =
          env.shuffleManager().shuffleBlockResolver().getBlockData(id, Option.empty());
      Checksum sum = ShuffleChecksumHelper.getChecksumByAlgorithm(algorithm);
      sum.update(block.nioByteBuffer());
      Cause verdict = ShuffleChecksumHelper.diagnoseCorruption(
          algorithm, checksums, partition, block, sum.getValue());
      if (verdict != Cause.CHECKSUM_VERIFY_PASS) throw new IOException(id + ": " + verdict);
      if (block.size() == 0) continue;
      var in = reader.deserializeStream(streams.wrapStream(id, block.createInputStream()))
                   .asKeyValueIterator();
      while (in.hasNext()) {
        Tuple2<Object, Object> pair = in.next();
        String line = Json.record(partition, pair._1(), pair._2());
        if (partitioner.getPartition(pair._1()) != partition)
          throw new IOException("misplaced: " + line);
        lines.add(line);
      }
    }
    Files.write(folder.resolve("spark-read"), lines);
  }

  // Each job has one shuffle, and they are numbered in this order.
  private static void runJobs(SparkSession spark, Path folder) throws IOException {
    List<Tuple2<String, Long>> pairs = new ArrayList<>();
    for (long i = 0; i < 3000; i++) pairs.add(new Tuple2<>("w\u00f6rd" + i % 1100, i * i * i));
    JavaSparkContext sc = JavaSparkContext.fromSparkContext(spark.sparkContext());
    JavaPairRDD<String, Long> words = sc.parallelizePairs(pairs, 3);
    // With these tags Spark switches to Kryo.
    JavaPairRDD<String, long[]> simple =
        JavaPairRDD.fromRDD(words.mapValues(n -> new long[] {n, -n}).rdd(),
            ClassTag.apply(String.class), ClassTag.apply(long[].class));
    Dataset<Row> table =
        spark.range(0, 2000, 1, 2).selectExpr("id", "repeat('x', id % 40) AS text");

    List<List<String>> received = List.of(pairLines(words.partitionBy(new HashPartitioner(4))),
        pairLines(sc.parallelizePairs(pairs, 1).reduceByKey(Long::sum, 7)),
        pairLines(simple.partitionBy(new HashPartitioner(9))),
        pairLines(words.filter(pair -> pair._2() == 0).partitionBy(new HashPartitioner(3))),
        rowLines(table.repartition(6, functions.col("id"))),
        rowLines(table.select(new Column[0]).repartition(3)));
    for (int i = 0; i < received.size(); i++)
      Files.write(folder.resolve(i + ".jsonl"), received.get(i));
  }

  private static <K, V> List<String> pairLines(JavaPairRDD<K, V> shuffled) {
    List<String> lines = new ArrayList<>();
    List<List<Tuple2<K, V>>> partitions = shuffled.glom().collect();
    for (int i = 0; i < partitions.size(); i++) {
      for (Tuple2<K, V> pair : partitions.get(i)) lines.add(Json.record(i, pair._1(), pair._2()));
    }
    return lines;
  }

  private static List<String> rowLines(Dataset<Row> shuffled) {
    JavaRDD<String> rows = shuffled.queryExecution().toRdd().toJavaRDD().map(
        row -> Json.of(((UnsafeRow) row).getBytes()));
    List<String> lines = new ArrayList<>();
    List<List<String>> partitions = rows.glom().collect();
    for (int i = 0; i < partitions.size(); i++) {
      for (String row : partitions.get(i))
        lines.add("{\"partition\":" + i + ",\"row\":" + row + "}");
    }
    return lines;
  }
}
