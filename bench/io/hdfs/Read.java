import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What hdfs_read does, with Hadoop's client alone. The arguments are the same. */
public final class Read {
  public static void main(String[] arguments) throws IOException {
    Path path = new Path(arguments[0]);
    Configuration conf = new Configuration();
    byte[] step = new byte[128 << 10];
    for (int round = Integer.parseInt(arguments[1]); round > 0; --round) {
      long start = System.nanoTime();
      long bytes = 0;
      try (InputStream file = path.getFileSystem(conf).open(path)) {
        for (int size = file.read(step); size >= 0; size = file.read(step)) {
          bytes += size;
        }
      }
      System.out.printf(Locale.ROOT, "%.1f%n", bytes * 1e3 / (System.nanoTime() - start));
    }
  }
}
