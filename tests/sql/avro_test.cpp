// Avro files that faro would not write, made by hand after the specification.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "format_rig.h"
#include "formats/avro_file.h"
#include "support/errors.h"

namespace faro::sql {
namespace {

using test::fails_with;

class ForeignAvro : public testing::Test, protected FormatRig {
 protected:
  static std::string longs(std::initializer_list<std::int64_t> values) {
    Buffer out;
    for (const std::int64_t value : values) append_avro_long(out, value);
    return std::string(as_text(out.view()));
  }
  static std::string sized(const std::string& text) { return longs({std::ssize(text)}) + text; }

  // Each block is a number of rows, and their bytes.
  std::string file(const std::string& schema,
                   const std::vector<std::pair<std::int64_t, std::string>>& blocks,
                   Options metadata = {}) {
    const std::string marker = "0123456789abcdef";
    metadata.emplace("avro.schema", schema);
    std::string bytes = std::string(kAvroMagic) + longs({std::ssize(metadata)});
    for (const auto& [key, value] : metadata) bytes += sized(key) + sized(value);
    bytes += longs({0}) + marker;
    for (const auto& [rows, data] : blocks) bytes += longs({rows}) + sized(data) + marker;
    return folder.write(std::to_string(written++), bytes);
  }
  Lines load(const std::string& path, const Reading& how = {}) { return read("avro", {path}, how); }
};

TEST_F(ForeignAvro, ItsTypesAreMappedAsInSpark) {
  const std::string schema = R"({"type":"record","name":"r","namespace":"n","fields":[
    {"name":"a","type":{"type":"enum","name":"e","symbols":["X","Y"]}},
    {"name":"b","type":["null","n.e"]},
    {"name":"c","type":["int","long"]},
    {"name":"d","type":["string","null",{"type":"array","items":"int"}]},
    {"name":"e","type":{"type":"bytes","logicalType":"decimal","precision":5,"scale":2}},
    {"name":"f","type":{"type":"long","logicalType":"timestamp-millis"}},
    {"name":"g","type":{"type":"long","logicalType":"unheard-of"}},
    {"name":"h","type":{"type":"fixed","name":"two","size":2}},
    {"name":"i","type":"null"}]})";
  const std::string path =
      file(schema, {{1, longs({1, 0, 0, 5, 2, -2, 2, 7, 8, 1, 9, 0}) + sized("\xff\x38") +
                            longs({1500, 3}) + "ab"},
                    {0, ""},
                    {2, longs({0, 1, 0, 1, 6, 0}) + sized("s") + sized("\x01") + longs({-1, 4}) +
                            "cd" + longs({0, 0, 0, 0, 1}) + sized("\x7f") + longs({0, 0}) + "ef"}});
  EXPECT_EQ(load(path, {.wanted = {0, 1, 2, 3, 4, 8}}),
            (Lines{"(Y, NULL, 5, {'member0': NULL, 'member1': [7, 8, 9]}, -2.00, NULL)",
                   "(X, X, 6, {'member0': s, 'member1': NULL}, 0.01, NULL)",
                   "(X, NULL, 0, NULL, 1.27, NULL)"}));
  EXPECT_EQ(schema_text(table),
            "a STRING, b STRING, c BIGINT, d STRUCT<member0: STRING, member1: ARRAY<INT>>, "
            "e DECIMAL(5,2), f TIMESTAMP, g BIGINT, h BINARY, i VOID");
  EXPECT_EQ(load(path, {.wanted = {5, 6, 7}})[0], "('1970-01-01 00:00:01.5+00', 3, ab)");
}

TEST_F(ForeignAvro, ASplitMayStartAtAnyByte) {
  const std::string path =
      file(R"("long")", {{2, longs({1, 2})}, {1, longs({3})}, {1, longs({4})}});
  EXPECT_EQ(load(path, {.split_size = 1}), (Lines{"(1,)", "(2,)", "(3,)", "(4,)"}));
  EXPECT_EQ(filled_splits, 3);
}

TEST_F(ForeignAvro, EarlyDatesAreRightOrRefused) {
  // In the hybrid calendar, these are 0001-01-01, 1500-03-01, 1582-10-04 and 1582-10-15.
  const std::string days = longs({-719164, -171595, -141428, -141427});
  const std::string date = R"({"type":"int","logicalType":"date"})";
  const Lines hybrid{"(0001-01-01,)", "(1500-03-01,)", "(1582-10-04,)", "(1582-10-15,)"};
  const std::string unmarked = file(date, {{4, days}});
  EXPECT_TRUE(
      fails_with(ErrorCode::bad_data, {unmarked, "datetimeRebaseMode"}, [&] { load(unmarked); }));
  EXPECT_EQ(load(unmarked, {.options = {{"datetimerebasemode", "LEGACY"}}}), hybrid);
  EXPECT_EQ(load(unmarked, {.options = {{"datetimerebasemode", "CORRECTED"}}})[2], "(1582-10-14,)");
  EXPECT_EQ(load(file(date, {{4, days}}, {{"org.apache.spark.version", "2.4.8"}})), hybrid);
  EXPECT_EQ(load(file(date, {{4, days}}, {{"org.apache.spark.version", "3.0.0"}}))[2],
            "(1582-10-14,)");

  const auto legacy_time = [&](const char* writers_zone) {
    return load(file(R"({"type":"long","logicalType":"timestamp-millis"})",
                     {{1, longs({-141427 * 86'400'000L - 1})}},
                     {{"org.apache.spark.version", "4.1.2"},
                      {"org.apache.spark.legacyDateTime", ""},
                      {"org.apache.spark.timeZone", writers_zone}}));
  };
  EXPECT_EQ(legacy_time("UTC"), Lines{"('1582-10-04 23:59:59.999+00',)"});
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"before 1900"}, [&] { legacy_time("Asia/Tokyo"); }));
}

TEST_F(ForeignAvro, ABlockMustHoldExactlyItsRows) {
  const std::string nulls = R"({"type":"array","items":"null"})";
  for (const std::string& path :
       {file(R"("long")", {{1, longs({1, 2})}}), file(R"("long")", {{3, longs({1, 2})}}),
        file(R"("string")", {{1, longs({-1})}}), file(R"(["int","null"])", {{1, longs({2})}}),
        file(R"("null")", {{1 << 30, ""}}), file(nulls, {{1, longs({1L << 50, 0})}}),
        file(R"("long")", {{1, "\x01\x01\x02sum!"}}, {{"avro.codec", "snappy"}})})
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {path, "at byte", "damaged"}, [&] { load(path); }));
}

TEST_F(ForeignAvro, ASchemaHasLimits) {
  std::string deep = R"("int")";
  std::string doubling = R"({"type":"fixed","name":"t0","size":0})";
  for (int i = 0; i < 40; ++i) deep = R"({"type":"array","items":)" + deep + "}";
  for (int i = 1; i < 30; ++i) {
    doubling = fmt::format(R"({{"type":"record","name":"t{}","fields":[{{"name":"a","type":{}}},)"
                           R"({{"name":"b","type":"t{}"}}]}})",
                           i, doubling, i - 1);
  }
  const std::string loop =
      R"({"type":"record","name":"r","fields":[{"name":"a","type":["null","r"]}]})";
  for (const auto& [schema, words] :
       {std::pair{deep, "32 deep"}, {doubling, "50000 types"}, {loop, "inside itself"}}) {
    const std::string path = file(schema, {});
    EXPECT_TRUE(fails_with(ErrorCode::unsupported, {path, words}, [&] { load(path); }));
  }
}

}  // namespace
}  // namespace faro::sql
