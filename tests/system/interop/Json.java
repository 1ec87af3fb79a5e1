import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import scala.Product;

/** Prints objects as docs/serializers.md says, with a map in the order of its keys. */
final class Json {
  private Json() {}

  static String record(int partition, Object key, Object value) {
    return "{\"partition\":" + partition + ",\"key\":" + of(key) + ",\"value\":" + of(value) + "}";
  }

  static String of(Object value) {
    if (value instanceof Float || value instanceof Double) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? "" + number : "{\"double\":\"" + number + "\"}";
    }
    if (value == null || value instanceof Number || value instanceof Boolean) return "" + value;
    if (value instanceof String text) return quoted(text);
    if (value instanceof Character unit) return "{\"char\":" + (int) unit + "}";
    if (value instanceof byte[] bytes)
      return "{\"bytes\":\"" + HexFormat.of().formatHex(bytes) + "\"}";
    if (value instanceof Enum<?> constant) {
      return "{\"enum\":" + of(constant.getClass().getName()) + ",\"name\":" + of(constant.name()) +
          "}";
    }
    if (value instanceof Product tuple) return array(tuple.productArity(), tuple::productElement);
    if (value instanceof List<?> list) return array(list.size(), list::get);
    if (value.getClass().isArray()) return array(Array.getLength(value), i -> Array.get(value, i));
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> sorted = new TreeMap<>(map);
      return "{\"map\":" + of(sorted.keySet().stream().map(k -> List.of(k, map.get(k))).toList()) +
          "}";
    }
    return object(value);
  }

  private static String array(int size, IntFunction<Object> element) {
    return IntStream.range(0, size)
        .mapToObj(i -> of(element.apply(i)))
        .collect(Collectors.joining(",", "[", "]"));
  }

  private static String object(Object value) {
    Map<String, String> fields = new TreeMap<>();
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) continue;
        try {
          fields.put(field.getName(), of(field.getName()) + ":" + of(field.get(value)));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    String members = String.join(",", fields.values());
    return "{\"class\":" + of(value.getClass().getName()) + ",\"fields\":{" + members + "}}";
  }

  private static String quoted(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c == '"' || c == '\\') out.append('\\');
      out.append(c < 0x20 ? "\\u00" + HexFormat.of().toHexDigits((byte) c) : String.valueOf(c));
    }
    return out.append('"').toString();
  }
}
