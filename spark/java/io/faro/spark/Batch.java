package io.faro.spark;

import java.io.IOException;
import org.apache.spark.unsafe.Platform;

/**
 * Gathers bytes with their partitions, to cross JNI together. A partition is only a run of bytes,
 * so a large record goes in parts.
 */
final class Batch {
  private static final int MAX_BYTES = 64 * 1024;
  private static final int MAX_RUNS = 4096;

  private final NativeWriter writer;
  private final byte[] data = new byte[MAX_BYTES];
  private final long[] ends = new long[MAX_RUNS];
  private final int[] partitions = new int[MAX_RUNS];
  private int size;
  private int count;

  Batch(NativeWriter writer) {
    this.writer = writer;
  }

  /** Adds `length`, big-endian, and then that many bytes. */
  void addWithLength(int partition, Object base, long offset, int length) throws IOException {
    if (count == MAX_RUNS || length > MAX_BYTES - Integer.BYTES - size) {
      flush();
    }
    long at = Platform.BYTE_ARRAY_OFFSET + size;
    int first = Math.min(length, MAX_BYTES - Integer.BYTES);
    Platform.putInt(data, at, Integer.reverseBytes(length));
    copy(base, offset, at + Integer.BYTES, first);
    endRun(partition, Integer.BYTES + first);
    if (first < length) {
      add(partition, base, offset + first, length - first);
    }
  }

  void add(int partition, Object base, long offset, int length) throws IOException {
    for (int done = 0; done < length;) {
      if (count == MAX_RUNS || size == MAX_BYTES) {
        flush();
      }
      if (count > 0 && partitions[count - 1] == partition) {
        count--; // The last run goes on.
      }
      int part = Math.min(length - done, MAX_BYTES - size);
      Platform.copyMemory(base, offset + done, data, Platform.BYTE_ARRAY_OFFSET + size, part);
      endRun(partition, part);
      done += part;
    }
  }

  void flush() throws IOException {
    writer.write(data, size, ends, partitions, count);
    size = 0;
    count = 0;
  }

  /** A SQL row is whole words, and a few of them are copied faster than by a call. */
  private void copy(Object base, long from, long to, int length) {
    if (length > 8 * Long.BYTES || length % Long.BYTES != 0) {
      Platform.copyMemory(base, from, data, to, length);
      return;
    }
    for (long done = 0; done < length; done += Long.BYTES) {
      Platform.putLong(data, to + done, Platform.getLong(base, from + done));
    }
  }

  private void endRun(int partition, int length) {
    size += length;
    ends[count] = size;
    partitions[count++] = partition;
  }
}
