package io.faro.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The jar's native code in a private folder. It is needed only until it is loaded, so a process
 * that is killed later leaves nothing there.
 */
final class NativeFiles implements AutoCloseable {
  private static boolean libraryLoaded;

  private final Path folder = Files.createTempDirectory("faro-spark-");

  NativeFiles() throws IOException {}

  void loadLibrary() throws IOException {
    synchronized (NativeFiles.class) {
      if (!libraryLoaded) {
        System.load(unpack("libfaro_jni.so"));
        libraryLoaded = true;
      }
    }
  }

  /** Returns their paths. */
  List<String> unpackPlugins() throws IOException {
    List<String> paths = new ArrayList<>();
    try (InputStream names = resource("plugins.txt")) {
      for (String name : new String(names.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
        paths.add(unpack(name));
      }
    }
    return paths;
  }

  @Override
  public void close() throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(folder);
  }

  private String unpack(String name) throws IOException {
    Path path = folder.resolve(name).toAbsolutePath();
    try (InputStream content = resource(name)) {
      Files.copy(content, path);
    }
    return path.toString();
  }

  private static InputStream resource(String name) throws IOException {
    InputStream content = NativeFiles.class.getResourceAsStream("native/" + name);
    if (content == null) {
      throw new FileNotFoundException("the jar lacks io/faro/spark/native/" + name);
    }
    return content;
  }
}
