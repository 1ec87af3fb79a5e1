import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Times Spark's serializer NAME as its shuffle calls it, on the "word number" lines of FILE. Prints
 * the nanoseconds a pair takes to encode and to decode, each in the fastest of many rounds.
 */
public final class SparkPairs {
  private static final long NANOS_FOR_ROUNDS = 2_000_000_000L;

  private final SerializerInstance serializer;
  private final String[] words;
  private final Long[] numbers;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  private SparkPairs(Serializer factory, List<String> lines) {
    serializer = factory.newInstance();
    words = lines.stream().map(line -> line.split(" ")[0]).toArray(String[] ::new);
    numbers = lines.stream().map(line -> Long.valueOf(line.split(" ")[1])).toArray(Long[] ::new);
  }

  public static void main(String[] arguments) throws IOException {
    SparkConf conf = new SparkConf(false);
    Serializer factory =
        arguments[0].equals("kryo") ? new KryoSerializer(conf) : new JavaSerializer(conf);
    SparkPairs pairs = new SparkPairs(factory, Files.readAllLines(Path.of(arguments[1])));
    pairs.encode();
    byte[] stream = pairs.bytes.toByteArray();
    System.out.println(pairs.time(pairs::encode) + " " + pairs.time(() -> pairs.decode(stream)));
  }

  private double time(Runnable round) {
    long fastest = Long.MAX_VALUE;
    for (long end = System.nanoTime() + NANOS_FOR_ROUNDS; System.nanoTime() < end;) {
      long start = System.nanoTime();
      round.run();
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return (double) fastest / words.length;
  }

  private void encode() {
    bytes.reset();
    try (SerializationStream out = serializer.serializeStream(bytes)) {
      for (int i = 0; i < words.length; i++) {
        out.writeKey(words[i], ClassTag.Any());
        out.writeValue(numbers[i], ClassTag.Any());
      }
    }
  }

  private void decode(byte[] stream) {
    var in = serializer.deserializeStream(new ByteArrayInputStream(stream)).asKeyValueIterator();
    int count = 0;
    while (in.hasNext()) {
      Tuple2<Object, Object> pair = in.next();
      if (pair._1() != null && pair._2() != null) count++;
    }
    if (count != words.length) throw new IllegalStateException("records are lost");
  }
}
