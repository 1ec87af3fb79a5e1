package io.faro.spark.holder;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;

/** A line between the faro driver and the holder. Each word is "x" and its bytes in hex. */
record Line(List<byte[]> words) {
  /** It tells the holder's lines from whatever else the JVM prints. */
  private static final String MARK = "faro-holder";

  static final int LONGEST_WORD = 2000;

  private static volatile Consumer<String> driver = System.out::println;

  static void sendTo(Consumer<String> other) {
    driver = other;
  }

  static Line parse(String text) {
    return new Line(Arrays.stream(text.split(" "))
            .map(word -> HexFormat.of().parseHex(word, 1, word.length()))
            .toList());
  }

  static void say(String... words) {
    say(Arrays.stream(words)
            .map(word -> word.getBytes(StandardCharsets.UTF_8))
            .toArray(byte[][] ::new));
  }

  static void say(byte[]... words) {
    StringBuilder line = new StringBuilder(MARK);
    for (byte[] word : words) {
      line.append(" x");
      HexFormat.of().formatHex(line, word, 0, Math.min(word.length, LONGEST_WORD));
    }
    driver.accept(line.toString());
  }

  byte[] bytes(int index) {
    return words.get(index);
  }

  String text(int index) {
    return new String(bytes(index), StandardCharsets.UTF_8);
  }
}
