// A plugin with Kryo registrators. Kryo writes no field names or types, so faro needs a struct for
// each JVM class. docs/serializers.md shows the settings that load it.

#include "faro/kit/registrator.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/kit/plugin.h"
#include "faro/serde/value.h"

namespace {

enum class Color { RED, GREEN, BLUE };  // NOLINT(readability-identifier-naming): the JVM's names.
FARO_ENUM(Color, "example.Color", RED, GREEN, BLUE);

struct Point {
  std::int32_t x = 0, y = 0;
};
FARO_RECORD(Point, faro::JvmClass("example.Point").uid(1), x, y);

struct Pixel : Point {
  std::int64_t z = 0;
  std::optional<std::string> name;
  std::optional<Color> color;
};
FARO_RECORD(Pixel, faro::JvmClass("example.Pixel").uid(2).extends<Point>(), z, name, color);

struct Segment {
  std::optional<Point> from, to;
  faro::Value tag;  // A java.lang.Object.
};
FARO_RECORD(Segment, faro::JvmClass("example.Segment").uid(3754314052010137994), from, to, tag);

struct Node {
  std::unique_ptr<Node> next;
  std::optional<std::string> name;
};
FARO_RECORD(Node, faro::JvmClass("example.Node").uid(4).is_final(), next, name);

struct Reading {
  std::optional<std::string> label;
  std::int64_t time = 0;
  double value = 0;
  bool ok = false;
  std::optional<std::vector<std::int32_t>> samples;
  std::optional<std::int32_t> limit;  // A java.lang.Integer.
  std::int32_t count = 0;
  std::int8_t flags = 0;
  std::int16_t port = 0;
  char16_t unit = 0;
  float gain = 0;
};
FARO_RECORD(Reading, faro::JvmClass("example.Reading").uid(-5), label, time, value, ok, samples,
            limit, count, flags, port, unit, gain);

// For a job that named its classes in spark.kryo.classesToRegister, or did not register them.
struct Describer {
  static constexpr faro::kit::Info kInfo{.name = "example",
                                         .summary = "Describes the example.* classes."};
  static void register_classes(faro::kit::Classes& classes) {
    classes.describe<Pixel>().describe<Segment>().describe<Node>().describe<Reading>();
  }
};

// The twin of a JVM's registrator: the same name, and the same classes in the same order.
struct Registrator {
  static constexpr faro::kit::Info kInfo{.name = "example.Registrator",
                                         .summary = "Gives the example.* classes their Kryo ids."};
  static void register_classes(faro::kit::Classes& classes) {
    classes.add<Point>().add<Pixel>().add<Segment>().add<Node>().add<Reading>().add<Color>();
  }
};

}  // namespace

FARO_PLUGIN(faro::kit::registrator<Describer>(), faro::kit::registrator<Registrator>());
