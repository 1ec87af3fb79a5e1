// What ordinary RDD jobs shuffle. streams/Ordinary.scala has the values.

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <optional>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "fixtures.h"
#include "support/errors.h"
#include "support/paths.h"

namespace faro::test {
namespace {

std::string stream_file(const std::string& name) {
  return read_file(source_path("tests/plugins/jvm/streams/" + name));
}

std::vector<Value> values_in(const std::string& name, const std::string& format) {
  return read<Value>(serializer(format), as_bytes(stream_file(name + "." + format + ".bin")));
}

TEST(OrdinaryValues, PrintAsTheJvmSeesThemAndAreWrittenBack) {
  const std::pair<std::string, std::string> variants[] = {
      {"kryo", "kryo"},
      {"kryo-safe", "kryo unsafe=false"},
      {"kryo-noref", "kryo referenceTracking=false"},
      {"kryo-registered",
       "kryo classesToRegister=scala.collection.mutable.ArraySeq$ofRef,"
       "scala.reflect.ManifestFactory$IntManifest,scala.collection.immutable.Vector2,"
       "org.apache.hadoop.io.Text,java.time.LocalTime,java.util.TreeMap"}};
  for (const std::string name : {"collections", "rows", "others"}) {
    const Texts expected = split_list(stream_file(name + ".kryo.jsonl"), '\n');
    for (const auto& [variant, settings] : variants) {
      SCOPED_TRACE(name + "." + variant);
      const Serializer format = serializer(settings);
      const Bytes stream = to_bytes(as_bytes(stream_file(name + "." + variant + ".bin")));
      EXPECT_EQ(read_json(format, stream), expected);
      const std::vector<Value> values = read<Value>(format, stream);
      const std::array<std::size_t, 1> single_bytes{1};
      EXPECT_TRUE(read<Value>(format, stream, Layout::objects, single_bytes) == values);
      const Bytes again = write(format, values);
      EXPECT_TRUE(read<Value>(format, again) == values);
      // With references, Spark also shares strings, and faro does not.
      if (variant == "kryo-noref") {
        EXPECT_TRUE(again == stream);
      }
    }
  }
}

TEST(OrdinaryValues, HaveTheSameElementsInJavaStreams) {
  const Texts expected = split_list(stream_file("collections.kryo.jsonl"), '\n');
  const std::vector<Value> values = values_in("collections", "java");
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    SCOPED_TRACE(std::to_string(i) + ": " + values[i].class_name());
    const Value plain = expected[i].starts_with("{\"map\"")     ? Value::map(values[i].entries())
                        : expected[i].starts_with("{\"bytes\"") ? Value::of(values[i].as<Bytes>())
                                                                : Value::list(values[i].items());
    EXPECT_EQ(to_json(plain), expected[i]);
  }
}

/// Reads each value that the JVM printed as `json`, from a stream of its own.
template <class T>
void expect_typed(const std::string& name, const std::string& json, const T& expected) {
  const Texts lines = split_list(stream_file(name + ".kryo.jsonl"), '\n');
  for (const std::string& format : name == "others" ? Texts{"kryo"} : Texts{"kryo", "java"}) {
    std::vector<Value> chosen;
    const std::vector<Value> values = values_in(name, format);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].starts_with(json)) chosen.push_back(values.at(i));
    }
    EXPECT_FALSE(chosen.empty()) << json;
    EXPECT_TRUE(read<T>(serializer(format), write(serializer(format), chosen)) ==
                std::vector<T>(chosen.size(), expected))
        << format << " " << json;
  }
}

struct Clock {
  std::int8_t hour = 0, minute = 0, second = 0;
  std::int32_t nano = 0;
};
FARO_RECORD(Clock, "java.time.LocalTime", hour, minute, second, nano);

TEST(OrdinaryValues, FillTheNaturalTypes) {
  using Ints = std::vector<std::int32_t>;
  expect_typed("collections", "[1,2,3,4,5]", Ints{1, 2, 3, 4, 5});
  expect_typed("collections", "[5,1,-3]", Ints{5, 1, -3});
  expect_typed("collections", "[1,2,3,4,5,6,7,8,9,10,11]", Ints{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  expect_typed("collections", "[10,5]", std::vector<std::int64_t>{10, 5});
  expect_typed("collections", "[1,200]", Ints{1, 200});
  expect_typed("collections", R"(["b","a"])", Texts{"b", "a"});
  expect_typed("collections", R"({"map":[["a",1])", std::map<std::string, int>{{"a", 1}, {"b", 2}});
  Ints long_vector{5};
  for (int i = 7; i < 100; ++i) long_vector.push_back(i % 10);
  expect_typed("collections", "[5,7,8", long_vector);
  expect_typed("rows", R"([1,"no schema"])", std::pair<int, std::string>{1, "no schema"});
  expect_typed<std::string>("others", R"("text")", "text");
  expect_typed<std::string>("others", R"("é")", "é");
  expect_typed<std::int32_t>("others", "-1", -1);
  expect_typed("others", R"({"bytes":"0102"})", Bytes{1, 2});
  expect_typed("others", R"([{"class":"scala.Some")", std::vector<std::optional<int>>{1, {}});
  expect_typed("others", R"({"class":"java.time.LocalTime","fields":{"hour":7,"minute":8)",
               Clock{7, 8});
}

Value range(std::int32_t end) {
  return Value::object("scala.collection.immutable.Range$Inclusive",
                       {{"start", 1}, {"end", end}, {"step", 1}});
}

TEST(OrdinaryValues, StayObjectsIfTheyAreTooLongOrDoNotAgree) {
  EXPECT_EQ(range(1 << 20).as<std::vector<std::int32_t>>().back(), 1 << 20);
  const Value too_long = range((1 << 20) + 1);
  const Value short_text =
      Value::object("org.apache.hadoop.io.Text", {{"bytes", Value::of(Bytes{'a'})}, {"length", 2}});
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"Range"}, [&] { too_long.items(); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"Text"}, [&] { short_text.as<std::string>(); }));
  // A wrapper of Scala's Iterable that holds itself.
  EXPECT_NE(read_json(serializer("kryo"), bytes("46 01 46 02")).at(0).find(R"({"ref":0})"),
            std::string::npos);
}

}  // namespace
}  // namespace faro::test
