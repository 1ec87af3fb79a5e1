package io.faro.spark;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** faro in one executor. Its writers may outlive it. */
final class NativeInstance implements AutoCloseable {
  /** Says why faro cannot write in this process, where Spark can. */
  static final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    Unavailable(String reason) {
      super(reason);
    }
  }

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private long handle;

  /** A wrong spark.faro.* setting is an IllegalArgumentException. */
  NativeInstance(Settings settings, List<String> scratchFolders) throws Unavailable {
    byte[][] scratch = Native.texts(scratchFolders);
    try (NativeFiles files = new NativeFiles()) {
      files.loadLibrary();
      byte[][] plugins = Native.texts(files.unpackPlugins());
      try {
        handle = Native.open(Native.texts(settings.forFaro()), plugins, scratch);
      } catch (IllegalArgumentException refusal) {
        // Each try adds one possible cause: the jar's plugins, then faro's own settings.
        checkPlugins(plugins, scratch);
        Native.close(Native.open(Native.texts(settings.ownOfFaro()), plugins, scratch));
        throw new Unavailable(refusal.getMessage());
      }
    } catch (IOException | UnsatisfiedLinkError failure) {
      throw notLoaded(failure);
    }
  }

  long openWriter(int partitions, File dataFile, WriterMemory memory) throws IOException {
    lock.readLock().lock();
    try {
      if (handle == 0) {
        throw new IllegalStateException("faro: the shuffle manager has stopped");
      }
      return Native.openWriter(handle, partitions, Native.text(dataFile.getPath()), memory);
    } finally {
      lock.readLock().unlock();
    }
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      Native.close(handle);
      handle = 0;
    } finally {
      lock.writeLock().unlock();
    }
  }

  private static void checkPlugins(byte[][] plugins, byte[][] scratch)
      throws IOException, Unavailable {
    try {
      Native.close(Native.open(new byte[0][], plugins, scratch));
    } catch (IllegalArgumentException failure) {
      throw notLoaded(failure);
    }
  }

  private static Unavailable notLoaded(Throwable failure) {
    return new Unavailable("faro's native code does not start here (" + failure +
        "); see \"What the jar needs\" in faro's docs/spark.md");
  }
}
