#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "faro/serde/registrator.h"
#include "fixtures.h"
#include "support/errors.h"

namespace faro::test {
namespace {

enum class Color : std::int8_t { red = 5, green = -1 };
FARO_ENUM(Color, "test.Color", red, green);

struct Point {
  std::int32_t y = 0;
  std::int32_t x = 0;
};
FARO_RECORD(Point, JvmClass("example.Point").uid(1), y, x);

// Flat, so it takes the fast path.
struct Numbers : Point {
  bool flag = false;
  std::int8_t i8 = 0;
  std::int16_t i16 = 0;
  std::uint8_t u8 = 0;
  std::uint16_t u16 = 0;
  std::uint32_t u32 = 0;
  std::uint64_t u64 = 0;
  float f32 = 0;
  double f64 = 0;
  char16_t unit = 0;
  std::tuple<std::string, Bytes, std::monostate> rest;
};
FARO_RECORD(Numbers, JvmClass("test.Numbers").is_final().extends<Point>(), flag, i8, i16, u8, u16,
            u32, u64, f32, f64, unit, rest);

struct Everything {
  std::optional<Numbers> numbers;
  Color color = Color::red;
  std::optional<std::int32_t> box;
  std::optional<std::string> text;
  std::optional<std::optional<std::int32_t>> twice;
  std::optional<std::monostate> nothing;
  std::array<std::uint8_t, 2> small{};
  std::vector<bool> bits;
  std::vector<std::string> words;
  std::vector<std::vector<std::int64_t>> rows;
  std::map<std::string, Color> map;
  std::set<std::int32_t> set;
  Value any;
};
FARO_RECORD(Everything, "test.Everything", numbers, color, box, text, twice, nothing, small, bits,
            words, rows, map, set, any);

struct Node {
  std::shared_ptr<Node> next;
  std::string name;
};
FARO_RECORD(Node, JvmClass("example.Node").uid(4).is_final(), next, name);

struct Segment {
  std::optional<Point> from, to;
  Value tag;
};
FARO_RECORD(Segment, "example.Segment", from, to, tag);

struct Tree {
  std::vector<Tree> children;
};
FARO_RECORD(Tree, "test.Tree", children);

Numbers extremes() {
  return {{std::numeric_limits<std::int32_t>::min(), -1},
          true,
          -128,
          -32768,
          255,
          65535,
          4294967295,
          std::uint64_t{1} << 63,
          -0.0F,
          std::numeric_limits<double>::quiet_NaN(),
          u'\xd83d',
          {std::string(70'000, 'x') + "😧", Bytes(300, 0xff), {}}};
}

template <class T>
void expect_round_trip(const std::vector<T>& records, Layout layout = Layout::objects) {
  const std::array<std::size_t, 3> pieces{1, 7, 2000};
  for (const std::string& name : all_formats()) {
    const Serializer format = serializer(name);
    EXPECT_TRUE(equal(read<T>(format, write(format, records, layout), layout, pieces), records))
        << name;
  }
}

TEST(TypedRecords, RoundTripInEveryKind) {
  expect_round_trip<Numbers>({extremes(), {}, extremes()});
  Everything full{extremes(), Color::green, -1, "é"};
  full.twice.emplace();
  full.nothing.emplace();
  full.small = {255, 0};
  full.bits = {true, false};
  full.words = {"", "two"};
  full.rows = {{}, {-1, std::numeric_limits<std::int64_t>::max()}};
  full.map = {{"a", Color::red}, {"b", Color::green}};
  full.set = {3, -3};
  full.any = Value::tuple({1, "x"});
  expect_round_trip<Everything>({full, {}, {.twice = 0}});
  expect_round_trip<std::pair<Value, Point>>({{"key", {1, 2}}, {}}, Layout::key_value);
}

TEST(TypedRecords, HaveTheJvmTypesThatTheDocsGive) {
  const std::pair<Value, std::string_view> cases[] = {
      {std::uint8_t{1}, "java.lang.Short"},
      {std::uint16_t{1}, "java.lang.Integer"},
      {std::uint32_t{1}, "java.lang.Long"},
      {Value::of(Bytes{}), "[B"},
      {Value::of(std::vector<bool>{}), "[Z"},
      {Value::of(std::set<std::int32_t>{}), "[I"},
      {Value::of(std::vector<std::string>{}), "[Ljava.lang.String;"},
      {Value::of(std::vector<Tree>{}), "java.util.ArrayList"},
      {Value::of(std::map<std::string, Color>{}), "java.util.HashMap"},
      {Value::of(std::optional<std::monostate>(std::monostate())), "scala.Tuple1"}};
  for (const auto& [value, name] : cases) EXPECT_EQ(value.class_name(), name);
  EXPECT_EQ(Value(~std::uint64_t{0}).integer(), -1);
}

TEST(TypedRecords, BorrowStringsUntilTheNextCall) {
  const Texts words{"", "a", "plain", "主下", std::string(100, 'x')};
  for (const std::string& name : all_formats()) {
    const Bytes stream = write(serializer(name), words);
    Texts got;
    decode(Plan(serializer(name), type_of<std::optional<std::string_view>>()), stream, {},
           [&](void* word) {
             got.emplace_back(**static_cast<std::optional<std::string_view>*>(word));
           });
    EXPECT_EQ(got, words);
    got.clear();
    decode(Plan(serializer(name), type_of<std::string_view>()), stream, {},
           [&](void* word) { got.emplace_back(*static_cast<std::string_view*>(word)); });
    EXPECT_EQ(got, words);
  }
}

// Reads records until the first that does not fit, and gives that one's error.
template <class T>
std::string read_start(const std::string& format, ByteView stream, std::vector<T>& records) {
  try {
    decode(Plan(serializer(format), type_of<T>()), stream, {},
           [&](void* record) { records.push_back(*static_cast<T*>(record)); });
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

TEST(TypedRecords, AreReadFromSparksStreams) {
  for (const std::string format : {"java", "kryo"}) {
    SCOPED_TRACE(format);
    const auto file = [&](const std::string& name) {
      return vector_file(name + "." + format + ".bin");
    };
    std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
    EXPECT_NE(read_start(format, file("specialized-tuples"), pairs)
                  .find("expected a java.lang.Integer and found a java.lang.Long"),
              std::string::npos);
    EXPECT_EQ(pairs, (decltype(pairs){{-1, -176}}));

    std::vector<std::set<std::int32_t>> lists;
    read_start(format, file("collections"), lists);
    EXPECT_EQ(lists, (decltype(lists){{}, {-1, 255424224, -45268100}}));

    std::vector<Point> points;
    read_start(format, file("objects"), points);
    EXPECT_TRUE(points == (std::vector<Point>{{101, 7027885}, {79557562, -1}}));

    std::vector<Segment> segments;
    read_start(format, file("graph"), segments);
    const Point shared{324712604, -1187945};
    EXPECT_TRUE(segments == (std::vector<Segment>{{shared, shared, Value::of(shared)}}));

    const Texts strings = read<std::string>(serializer(format), file("strings"));
    EXPECT_EQ(strings.at(18), "sq😦😆一");
    EXPECT_EQ(read_json(serializer(format), write(serializer(format), strings)),
              read_json(serializer(format), file("strings")));
  }
}

template <class T>
void expect_mismatch(const Value& value, std::string_view words) {
  for (const char* name : {"java", "kryo registrator=example"}) {
    const Bytes stream = write(serializer(name), std::vector{value});
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"at byte", words}, [&] {
      decode(Plan(serializer(name), type_of<T>()), stream, {}, [](void*) {});
    })) << name;
  }
}

TEST(TypedRecords, RefuseWhatDoesNotFit) {
  const std::vector<Value> graph = read<Value>(serializer("java"), vector_file("graph.java.bin"));
  const std::vector<Value> objects =
      read<Value>(serializer("java"), vector_file("objects.java.bin"));
  Value lone;
  lone.assign(bytes("09 03 eda0bd"));
  expect_mismatch<std::string>({}, "std::optional");
  expect_mismatch<std::string>(lone, "UTF-16");
  expect_mismatch<std::uint8_t>(std::int16_t{256}, "range");
  expect_mismatch<std::uint32_t>(std::int64_t{-1}, "range");
  expect_mismatch<std::array<std::uint8_t, 2>>(Value::list({}), "expected 2 elements");
  expect_mismatch<Bytes>(Value::of(std::vector<bool>{}), "array of boolean");
  expect_mismatch<std::set<std::int32_t>>(Value::list({1, 1}), "repeats");
  expect_mismatch<std::pair<std::int32_t, std::int32_t>>(Value::tuple({1}), "scala.Tuple1");
  expect_mismatch<std::optional<std::monostate>>(1, "scala.Tuple1");
  expect_mismatch<Color>(objects[2], "example.Color");
  expect_mismatch<Segment>(objects[9], "field from of example.Segment");
  expect_mismatch<Node>(graph[2], "cycle");

  const auto point = [](const Value& value) { return [value] { value.as<Point>(); }; };
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"serialVersionUID 2"},
                         point(Value::object("example.Point", {{"x", 1}, {"y", 2}}, 2))));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"x, z", "x, y"},
                         point(Value::object("example.Point", {{"x", 1}, {"z", 2}}, 1))));
}

TEST(TypedRecords, ThatAJvmCannotHoldAreNotWritten) {
  for (const std::string& name : all_formats()) {
    const Serializer format = serializer(name);
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"UTF-8", "Bytes"},
                           [&] { write(format, Texts{"ok", "caf\xe9"}); }));
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"UTF-8", "Bytes"},
                           [&] { write(format, std::vector<Texts>{{"\xed\xa0\xbd"}}); }));
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"test.Color", "FARO_ENUM"},
                           [&] { write(format, std::vector{Color{9}}); }));
  }
}

TEST(TypedRecords, NestToTheLimitOnASmallStack) {
  on_small_stack([] {
    std::vector<Node> chain(1);
    for (int i = 1; i < 1000; ++i) chain[0] = {std::make_shared<Node>(chain[0]), "n"};
    const Value deepest = Value::of(chain[0]);
    for (const std::string& name : all_formats()) {
      const Serializer format = serializer(name);
      EXPECT_TRUE(Value::of(read<Node>(format, write(format, chain)).at(0)) == deepest);
    }
    chain[0] = {std::make_shared<Node>(chain[0]), "n"};
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"1000 levels"},
                           [&] { write(serializer("java"), chain); }));
    expect_mismatch<Node>(Value::object("example.Node", {{"next", deepest}, {"name", ""}}, 4),
                          "1000 levels");
  });
}

TEST(TypedRecords, BoundTheExpansionOfReferences) {
  // A list that has one string of 1 MiB a hundred times.
  Bytes stream = bytes("01 00 'java.util.ArrayLis' f4 01 64   03 01 c1 808001");
  stream.resize(stream.size() + kMiB, 'x');
  for (int i = 1; i < 100; ++i) stream.insert(stream.end(), {0x03, 0x03});
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"expand"},
                         [&] { read<Texts>(serializer("kryo"), stream); }));
}

Serializer with_registrator(const std::string& settings, std::function<void(Classes&)> function) {
  Registry registry = jvm_registry();
  return serializer("kryo " + settings, registry.add(registrator("mine", std::move(function))));
}

// The ids are those that Spark gives for the same calls.
TEST(KryoRegistration, NumbersClassesAsSparkDoes) {
  const Serializer kryo = with_registrator(
      "classesToRegister=a.A,a.A,java.lang.String registrator=mine,example", [](Classes& classes) {
        classes.add<Point>().add<Color>(75).add<Tree>(5000);
        classes.add("scala.Tuple3").add("java.util.ArrayList").add("a.A", 99);
      });
  const auto id = [&](const Value& value) { return write(kryo, std::vector{value}).at(0) - 2; };
  EXPECT_EQ(id("text"), 1);
  EXPECT_EQ(id(Value::of(Point())), 45);
  EXPECT_EQ(id(Value::tuple({1, 2, 3})), 46);
  EXPECT_EQ(id(Value::list({})), 47);
  EXPECT_EQ(id(Value::tuple({1, 2})), 74);
  EXPECT_EQ(id(Value::of(Color::red)), 75);
  EXPECT_EQ(id(Value::tuple({1, 2, 3, 4})), 76);
  EXPECT_EQ(write(kryo, std::vector<Tree>(1)), bytes("8a27 01 31 01 00"));
  EXPECT_EQ(read<Tree>(kryo, bytes("8a27 01 31 01 00")).size(), 1U);
}

TEST(KryoRegistration, SaysWhatIsWrong) {
  const std::vector<Point> points(1);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"example.Point", "classesToRegister"},
                         [&] { write(serializer("kryo registrationRequired=true"), points); }));
  EXPECT_EQ(
      write(serializer("kryo registrationRequired=true classesToRegister=example.Point"), points),
      bytes("2e 01 00000000 00000000"));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument,
                         {"spark.kryo.registrator", "com.Missing", "example.Registrator"},
                         [&] { write(serializer("kryo registrator=com.Missing"), points); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"id 1", "java.lang.String"}, [&] {
    write(with_registrator("registrator=mine", [](Classes& classes) { classes.add<Point>(1); }),
          points);
  }));
}

}  // namespace
}  // namespace faro::test
