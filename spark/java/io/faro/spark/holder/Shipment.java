package io.faro.spark.holder;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.spark.SparkFiles;

/**
 * The program, its libraries and its plugins, as an archive that Spark unpacks on each executor.
 */
final class Shipment {
  static final String FOLDER = "faro-files";

  private Shipment() {}

  /** The archive is removed when the JVM exits. */
  static Path pack(Map<String, Path> files) throws IOException {
    Path archive = Files.createTempFile("faro-", ".zip");
    archive.toFile().deleteOnExit();
    try (ZipOutputStream zip =
             new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (Map.Entry<String, Path> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        Files.copy(file.getValue(), zip);
      }
    }
    return archive;
  }

  /** Where Spark has unpacked it on this executor. */
  static Path unpacked() {
    return Path.of(SparkFiles.get(FOLDER)).toAbsolutePath().normalize();
  }

  /** Adds what an archive does not keep, and tells how to run the program that is in the folder. */
  static ProcessBuilder command(Path folder, String program, String flag) throws IOException {
    Files.setPosixFilePermissions(
        folder.resolve(program), PosixFilePermissions.fromString("rwxr-xr-x"));
    // The built-in plugins are among the others, but faro expects their folder.
    Files.createDirectories(folder.resolve("lib/faro/plugins"));
    ProcessBuilder builder = new ProcessBuilder(folder.resolve(program).toString(), flag);
    Map<String, String> variables = builder.environment();
    variables.merge(
        "LD_LIBRARY_PATH", folder.resolve("lib").toString(), (old, own) -> own + ":" + old);
    variables.put("FARO_PLUGIN_PATH", folder.resolve("plugins").toString());
    // For HDFS, faro uses the Java, the client and the configuration that this JVM has.
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.put("FARO_HADOOP_CLASSPATH", System.getProperty("java.class.path"));
    variables.remove("HADOOP_CONF_DIR");
    variables.remove("YARN_CONF_DIR");
    variables.remove("_SPARK_AUTH_SECRET"); // How a worker tells Spark's executor.
    return builder;
  }
}
