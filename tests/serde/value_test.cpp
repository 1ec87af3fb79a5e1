#include "faro/serde/value.h"

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <optional>
#include <unordered_set>

#include "support/errors.h"

namespace faro {
namespace {

using namespace std::string_view_literals;
using test::fails_with;

struct Stop {
  std::string name;
  std::optional<std::int32_t> delay;
};
FARO_RECORD(Stop, "example.Stop", name, delay);

Value from_tape(std::string_view tape) {
  Value value;
  value.assign(as_bytes(tape));
  return value;
}

TEST(Value, PrintsEachKind) {
  using Limits = std::numeric_limits<double>;
  const std::pair<Value, std::string_view> cases[] = {
      {{}, "null"},
      {nullptr, "null"},
      {true, "true"},
      {std::int8_t{-128}, "-128"},
      {std::uint16_t{65535}, "65535"},
      {std::numeric_limits<std::int64_t>::min(), "-9223372036854775808"},
      {u'k', R"({"char":107})"},
      {0.1F, "0.10000000149011612"},
      {-0.0, "-0.0"},
      {9999999.0, "9999999.0"},
      {1e7, "1.0E7"},
      {0.001, "0.001"},
      {-1.25e-4, "-1.25E-4"},
      {1e100, "1.0E100"},
      {Limits::denorm_min(), "4.9E-324"},
      {Limits::quiet_NaN(), R"({"double":"NaN"})"},
      {-Limits::infinity(), R"({"double":"-Infinity"})"},
      {"q\"\\\t\0é😧"sv, R"("q\"\\\u0009\u0000é😧")"},
      {from_tape("\x09\x07\xed\xb8\xa7x\xed\xa0\xbd"), R"("\ude27x\ud83d")"},
      {Value::of(Bytes{0, 255}), R"({"bytes":"00ff"})"},
      {Value::tuple({"SFO", 15, Value::of(std::vector{1.5, 2.5})}), R"(["SFO",15,[1.5,2.5]])"},
      {Value::list({}), "[]"},
      {Value::map({}), R"({"map":[]})"},
      {Value::map({{"a", 1}, {2, {}}}), R"({"map":[["a",1],[2,null]]})"},
      {Value::constant("example.Color", "RED"), R"({"enum":"example.Color","name":"RED"})"},
      {Value::object("a.B", {{"y", 1}, {"x", "s"}}), R"({"class":"a.B","fields":{"x":"s","y":1}})"},
      {Value::of(Stop{"A", {}}), R"({"class":"example.Stop","fields":{"delay":null,"name":"A"}})"}};
  for (const auto& [value, json] : cases) {
    EXPECT_EQ(to_json(value), json);
    EXPECT_TRUE(from_tape(as_text(value.bytes())) == value) << json;
  }
}

TEST(Value, KeepsItsTapeFormat) {
  EXPECT_EQ(as_text(Value().bytes()), "\0"sv);
  EXPECT_EQ(as_text(Value::tuple({"hi", std::int16_t{258}}).bytes()),
            "\x0e\x02\x09\x02hi\x03\x02\x01");
  EXPECT_EQ(as_text(Value::object("P", {{"x", true}}, 7).bytes()),
            "\x15\x01P\x02\x07\0\0\0\0\0\0\0\0\x01\x01x\x01Z\x11\x01\x01\x01"sv);
}

TEST(Value, IsTakenApart) {
  const Value stop = Value::of(Stop{"SFO", 15});
  const Value row = Value::tuple({stop, Value::of(std::map<std::string, int>{{"a", -1}})});
  EXPECT_EQ(row.kind(), Value::Kind::tuple);
  EXPECT_EQ(row.class_name(), "scala.Tuple2");
  EXPECT_TRUE(row.items()[0] == stop);
  EXPECT_EQ(row.items()[1].entries()[0].second.integer(), -1);
  EXPECT_EQ(stop.kind(), Value::Kind::object);
  EXPECT_EQ(stop.field("name").as<std::string>(), "SFO");
  EXPECT_EQ(stop.fields()[0].first, "delay");
  EXPECT_TRUE(stop.as<Stop>() == (Stop{"SFO", 15}));
  EXPECT_EQ(Value::of(std::vector<std::int16_t>{4, -5}).items()[1].integer(), -5);
  EXPECT_EQ(Value::constant("a.E", "ONE").constant_name(), "ONE");
  EXPECT_TRUE(Value().is_null());
  EXPECT_EQ((std::unordered_set<Value>{1, 1, std::int64_t{1}, "1"}).size(), 3U);
}

TEST(Value, SaysWhatItIsNot) {
  const Value stop = Value::of(Stop{"SFO", 15});
  EXPECT_TRUE(
      fails_with(ErrorCode::bad_data, {"an integer", "example.Stop"}, [&] { stop.integer(); }));
  EXPECT_TRUE(
      fails_with(ErrorCode::bad_data, {"gate", "delay, name"}, [&] { stop.field("gate"); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"java.lang.Long", "java.lang.Integer"},
                         [] { Value(1).as<std::int64_t>(); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"UTF-8", "Bytes"}, [] { to_json("\xff"); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"repeats"},
                         [] { Value::object("a.B", {{"x", 1}, {"x", 2}}); }));
}

TEST(Value, PrintsReferences) {
  const std::string node("\x15\x01N\x02\0\0\0\0\0\0\0\0\0\x01\x01n\x03LN;"sv);
  const auto json = [](const std::string& tape) { return to_json(from_tape(tape)); };
  EXPECT_EQ(json(node + std::string("\x11\x01\x14\0"sv)),
            R"({"class":"N","id":0,"fields":{"n":{"ref":0}}})");
  EXPECT_EQ(json(std::string("\x0e\x02\x0e\x01\x01\x01\x14\x01")), "[[true],[true]]");
  EXPECT_EQ(json(std::string("\x0f\0\x01\x14\0"sv)), R"({"id":0,"items":[{"ref":0}]})");
  EXPECT_EQ(json(node + std::string("\x0f\0\x01\x11\x01\x14\0"sv)),
            R"([{"class":"N","id":0,"fields":{"n":[{"ref":0}]}}])");
}

TEST(Value, RefusesWhatIsNoTape) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "cut short"},
      {"\0\0"sv, "bytes follow"},
      {"\x63", "tag 99"},
      {"\x04\x01\x02\x03", "cut short"},
      {"\x09\x01xy", "bytes follow"},
      {"\x01\x02", "boolean"},
      {"\x09\x01\xff", "UTF-8"},
      {"\x09\x06\xed\xa0\xbd\xed\xb8\xa7", "UTF-8"},
      {"\x09\x80\0"sv, "count"},
      {"\x0e\xff\xff\xff\xff\x07", "cut short"},
      {"\x0c\x05\xff\xff\xff\xff\x07", "cut short"},
      {"\x0c\x09\0"sv, "another type"},
      {"\x10\0\x01\0"sv, "without a value"},
      {"\x11\x01", "not defined"},
      {"\x11\0"sv, "does not fit"},
      {"\x15\x01P\0\0\0\0\0\0\0\0\0\0\0\x11\x01"sv, "does not fit"},
      {"\x15\x01P\x13\0\0\0\0\0\0\0\0\0\0\0"sv, "flags"},
      {"\x13\0"sv, "cannot stand here"},
      {"\x14\0"sv, "nowhere"},
      {"\x15\x01P\x02\0\0\0\0\0\0\0\0\0\x01\x01x\x01Z\x11\x01\0"sv, "cannot stand here"},
      {"\x15\x01P\x02\0\0\0\0\0\0\0\0\0\x01\x01x\x01Q\0"sv, "malformed field"}};
  for (const auto& each : cases) {
    Value value = 7;
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {each.second},
                           [&] { value.assign(as_bytes(each.first)); }));
    EXPECT_EQ(value.integer(), 7);
  }
}

TEST(Value, BoundsNestingAndExpansion) {
  std::string deep;
  for (int i = 0; i < FARO_VALUE_MAX_DEPTH; ++i) deep += "\x0e\x01";
  deep += '\0';
  EXPECT_EQ(to_json(from_tape(deep)).size(), 2U * FARO_VALUE_MAX_DEPTH + 4);
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"10000"}, [&] { from_tape("\x0e\x01" + deep); }));

  // Each tuple has the next one twice.
  std::string doubling;
  for (int i = 0; i < 60; ++i) doubling += "\x0e\x02";
  doubling += "\x0c\x02\x80\x20" + std::string(4096, 'x');
  for (char i = 60; i > 0; --i) doubling += {'\x14', i};
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"expand"}, [&] { to_json(from_tape(doubling)); }));
}

}  // namespace
}  // namespace faro
