package io.faro.spark.holder;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** A line between the faro driver and the holder. Each word is "x" and its bytes in hex. */
record Line(List<byte[]> words) {
  /** It tells the holder's lines from whatever else the JVM prints. */
  private static final String MARK = "faro-holder";

  static Line parse(String text) {
    return new Line(Arrays.stream(text.split(" "))
            .map(word -> HexFormat.of().parseHex(word, 1, word.length()))
            .toList());
  }

  static void say(String... words) {
    final int longestWord = 2000;
    StringBuilder line = new StringBuilder(MARK);
    for (String word : words) {
      byte[] bytes = word.getBytes(StandardCharsets.UTF_8);
      line.append(" x");
      HexFormat.of().formatHex(line, bytes, 0, Math.min(bytes.length, longestWord));
    }
    System.out.println(line);
  }

  byte[] bytes(int index) {
    return words.get(index);
  }

  String text(int index) {
    return new String(bytes(index), StandardCharsets.UTF_8);
  }
}
