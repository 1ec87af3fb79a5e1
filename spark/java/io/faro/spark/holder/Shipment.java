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

  /** Adds what an archive does not keep, and returns the folder. */
  static Path prepare(String program) throws IOException {
    Path folder = Path.of(SparkFiles.get(FOLDER)).toAbsolutePath().normalize();
    Files.setPosixFilePermissions(
        folder.resolve(program), PosixFilePermissions.fromString("rwxr-xr-x"));
    // The built-in plugins are among the others, but faro expects their folder.
    Files.createDirectories(folder.resolve("lib/faro/plugins"));
    return folder;
  }
}
