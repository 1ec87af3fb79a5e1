package io.faro.spark.holder;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The staging folder, through which the two sides of cluster mode talk. A gateway machine often
 * takes no connections from the cluster, but both reach its file system. A file appears whole.
 */
record Mailbox(FileSystem files, Path folder) {
  static final String PROGRAM = "program.zip";
  static final String KEY = "key";
  static final String START = "start";
  static final String STDOUT = "stdout";
  static final String STDERR = "stderr";
  static final String STATUS = "status";

  boolean has(String name) throws IOException {
    return files.exists(new Path(folder, name));
  }

  InputStream open(String name) throws IOException {
    return files.open(new Path(folder, name));
  }

  String text(String name) throws IOException {
    try (InputStream content = open(name)) {
      return new String(content.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  void put(String name, byte[] bytes) throws IOException {
    try (OutputStream draft = files.create(draftOf(name))) {
      draft.write(bytes);
    }
    publish(name);
  }

  void put(String name, java.nio.file.Path file) throws IOException {
    try (OutputStream draft = files.create(draftOf(name))) {
      Files.copy(file, draft);
    }
    publish(name);
  }

  private Path draftOf(String name) {
    return new Path(folder, name + ".draft");
  }

  private void publish(String name) throws IOException {
    if (!files.rename(draftOf(name), new Path(folder, name))) {
      throw new IOException("cannot write " + new Path(folder, name));
    }
  }
}
