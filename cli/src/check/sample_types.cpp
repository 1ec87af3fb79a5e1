#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <variant>

#include "check/samples.h"
#include "faro/serde/type_of.h"
#include "faro/serde/value.h"

namespace faro::cli::check {
namespace {

// The values are not the ordinals.
enum class Color : std::int16_t { red = 7, green = -2, blue = 300 };
FARO_ENUM(Color, "faro.check.Color", red, green, blue);

// The fields are not in the order of their names, and there is padding between them.
struct Point {
  std::int8_t y = 0;
  std::int64_t x = 0;
};
FARO_RECORD(Point, JvmClass("faro.check.Point").uid(1), y, x);

struct Pixel : Point {
  std::string name;
  Color color = Color::red;
};
FARO_RECORD(Pixel, JvmClass("faro.check.Pixel").is_final().extends<Point>(), name, color);

struct Tree {
  std::int32_t label = 0;
  std::vector<Tree> children;
};
FARO_RECORD(Tree, "faro.check.Tree", label, children);

// Its bytes are not those of its stand-in.
struct Inverted {
  std::int64_t bits = 0;
};

}  // namespace
}  // namespace faro::cli::check

template <>
struct faro::Describe<faro::cli::check::Inverted> {
  using StandIn = std::int64_t;
  static StandIn to(cli::check::Inverted value) { return ~value.bits; }
  static cli::check::Inverted from(StandIn number) { return {~number}; }
};

namespace faro::cli::check {

// Each type adds to the time that faro takes to build, so they share their parts.
std::vector<SampleType> sample_types() {
  using Pair = std::pair<std::int32_t, std::string>;
  return {{"null", &type_of<std::monostate>()},
          {"bool", &type_of<bool>()},
          {"i8", &type_of<std::int8_t>()},
          {"i16", &type_of<std::int16_t>()},
          {"i32", &type_of<std::int32_t>()},
          {"i64", &type_of<std::int64_t>()},
          {"u8", &type_of<std::uint8_t>()},
          {"u16", &type_of<std::uint16_t>()},
          {"u32", &type_of<std::uint32_t>()},
          {"u64", &type_of<std::uint64_t>()},
          {"f32", &type_of<float>()},
          {"f64", &type_of<double>()},
          {"char16", &type_of<char16_t>()},
          {"string", &type_of<std::string>()},
          {"borrowed string", &type_of<std::string_view>()},
          {"bytes", &type_of<Bytes>()},
          {"dynamic", &dynamic_type()},
          {"enum", &type_of<Color>()},
          {"tuple", &type_of<Pair>()},
          {"key and value", &type_of<Pair>(), Layout::key_value},
          {"record", &type_of<Point>()},
          {"derived record", &type_of<Pixel>()},
          {"recursive record", &type_of<Tree>()},
          {"array", &type_of<std::array<std::int16_t, 3>>()},
          {"optional", &type_of<std::optional<std::string>>()},
          {"list of numbers", &type_of<std::vector<std::int64_t>>()},
          {"list of tuples", &type_of<std::vector<Pair>>()},
          {"map", &type_of<std::map<std::int32_t, std::string>>()},
          {"stand-in", &type_of<Inverted>()}};
}

const faro_type& dynamic_type() { return type_of<Value>(); }

}  // namespace faro::cli::check
