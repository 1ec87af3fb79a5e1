package io.faro.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.unsafe.Platform;
import scala.reflect.ClassTag;

/**
 * Runs any serializer. One whose records can be moved, such as Kryo, has one stream. Another, such
 * as Java's, has a stream for each partition.
 */
final class StreamEncoder implements Encoder {
  private static final ClassTag<Object> ANY = ClassTag.Object();

  private final class Sink extends OutputStream {
    private final byte[] one = new byte[1];

    @Override
    public void write(int value) throws IOException {
      one[0] = (byte) value;
      write(one, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      batch.add(current, bytes, (long) Platform.BYTE_ARRAY_OFFSET + offset, length);
    }
  }

  private final SerializerInstance serializer;
  private final boolean shared;
  private final SerializationStream[] streams;
  private final Batch batch;
  private int current; // The partition whose stream is being called.

  StreamEncoder(Serializer factory, int partitions, Batch batch) {
    serializer = factory.newInstance();
    shared = factory.supportsRelocationOfSerializedObjects();
    streams = new SerializationStream[shared ? 1 : partitions];
    this.batch = batch;
  }

  @Override
  public void add(int partition, Object key, Object value) {
    current = partition;
    int index = shared ? 0 : partition;
    if (streams[index] == null) {
      streams[index] = serializer.serializeStream(new Sink());
    }
    streams[index].writeKey(key, ANY);
    streams[index].writeValue(value, ANY);
    if (shared) {
      streams[index].flush();
    }
  }

  @Override
  public void finish() {
    for (int index = 0; index < streams.length; index++) {
      if (streams[index] != null) {
        current = shared ? current : index;
        streams[index].close();
      }
    }
  }
}
