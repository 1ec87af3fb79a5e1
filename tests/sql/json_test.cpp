#include <gtest/gtest.h>

#include <fstream>

#include "support/errors.h"
#include "text_tables.h"

namespace faro::sql {
namespace {

class JsonAndText : public testing::Test, public TextTables {
 protected:
  testing::AssertionResult refuses(std::initializer_list<std::string_view> words,
                                   std::string_view text, const Options& options = {},
                                   const Reading& reading = {{}, UINT64_MAX}) {
    return test::fails_with(ErrorCode::bad_data, words,
                            [&] { read("json", text, options, reading); });
  }
};

TEST_F(JsonAndText, InfersNestedTypesWithoutLoss) {
  EXPECT_EQ(read("json", R"({"z":1,"a":{"l":[1,2.5]},"big":12345678901234567890,"m":1,"n":"NaN"}
{"a":{"s":"\u00e9\ud83d\ude00\n"},"m":{"x": 1},'n':-Infinity,"e":null})"),
            (Rows{"{'l': [1.0, 2.5], 's': NULL}|12345678901234567890|~|1|nan|1",
                  "{'l': NULL, 's': 'é😀\n'}|~|~|{\"x\": 1}|-inf|~"}));
  EXPECT_EQ(parse_schema(last_schema),
            parse_schema("a STRUCT<l: ARRAY<DOUBLE>, s: STRING>, big DECIMAL(38,0), e STRING, "
                         "m STRING, n DOUBLE, z BIGINT"));
}

TEST_F(JsonAndText, FindsRowsInLinesArraysAndIndentedObjects) {
  for (const char* text : {"\xef\xbb\xbf{\"a\":1}\r\n\r\n {\"a\":2}", R"([{"a":1},{"a":2}])",
                           "\n[\n {\"a\":\n1} ,\n {\"a\":2}\n]\n", "{\n\"a\":1\n}\n{\n\"a\":2\n}",
                           R"({"a":1}{"a":2})", "[]\n[{\"a\":1}]\n[{\"a\":2}]"})
    EXPECT_EQ(read("json", text, {}, {.split_size = 3}), (Rows{"1", "2"})) << text;
  std::string large = "[";
  for (int i = 0; i < 20'000; ++i) large += R"({"a":"\u00e9\u00e9","b":true},)";
  large.back() = ']';
  EXPECT_EQ(read("json", large), Rows(20'000, "éé|true"));
}

TEST_F(JsonAndText, ErrorsNameThePlace) {
  const Reading split{"a STRUCT<b: ARRAY<INT>>", 5};
  EXPECT_TRUE(refuses({"data.json, line 3, column \"a.b.element\"", "1.5", "INT"},
                      "{}\n{}\n{\"a\":{\"b\":[1.5]}}", {}, split));
  EXPECT_TRUE(refuses({"line 2, column 7", "a value is missing"}, "{}\n{\"a\": x}", {}, split));
  EXPECT_TRUE(refuses({"line 1", "letter case"}, R"({"A":{}})", {}, split));
  EXPECT_EQ(read("json", R"({"A":1,"a":2})", {}, {"a INT"}), Rows{"2"});
  EXPECT_TRUE(refuses({"line 1", "twice"}, R"({"a":1,"a":2})"));
  EXPECT_TRUE(refuses({"key twice"}, R"({"m":{"a":1,"a":2}})", {}, {"m MAP<STRING,INT>"}));
  EXPECT_TRUE(refuses({"line 3", "comma"}, "[{\"a\":1},\n{\"a\":1}\n{\"a\":1}]"));
  EXPECT_TRUE(refuses({"line 2", "ends too early"}, "[{\"a\":1},\n{\"a\":"));
  EXPECT_TRUE(refuses({"]"}, R"([{"a":1})"));
  EXPECT_TRUE(refuses({"multiLine"}, "{\n\"a\":1}", {{"multiLine", "false"}}));
  EXPECT_TRUE(refuses({"100 deep"}, "{\"a\":" + std::string(100'000, '[')));
  EXPECT_TRUE(refuses({"letter case"}, R"({"a":1,"A":2})"));
}

TEST_F(JsonAndText, WhatIsBeyondTheSampleMustFit) {
  std::string start;
  for (int i = 0; i < 4000; ++i) start += "{\"a\":1,\"s\":\"\"}\n";
  for (const char* last : {R"({"b":1})", R"({"a":1.5})", R"({"a":"1"})", R"({"s":1})"}) {
    EXPECT_TRUE(refuses({"line 4001", "samplingRatio"}, start + last, {{"samplingRatio", "0"}}));
    EXPECT_EQ(read("json", start + last, {{"samplingRatio", "1"}}).size(), 4001);
  }
}

TEST_F(JsonAndText, ModesKeepOrDropMalformedRows) {
  const char* text = "{\"l\":[1,2,\n{\"l\":[3],\"i\":\"x\"}\n7\n{\"l\":[4],\"i\":5}\n";
  const char* schema = "l ARRAY<INT>, i INT, bad STRING";
  EXPECT_EQ(
      read("json", text, {{"mode", "PERMISSIVE"}, {"columnNameOfCorruptRecord", "bad"}}, {schema}),
      (Rows{"~|~|{\"l\":[1,2,", R"([3]|~|{"l":[3],"i":"x"})", "~|~|7", "[4]|5|~"}));
  EXPECT_EQ(read("json", text, {{"mode", "DROPMALFORMED"}}, {.schema = schema, .wanted = {0}}),
            Rows{"[4]"});
  EXPECT_EQ(read("json", "{\"a\":1}\n{\"b\":1", {{"mode", "PERMISSIVE"}}),
            (Rows{"~|1", "{\"b\":1|~"}));
  EXPECT_EQ(last_schema, "_corrupt_record STRING, a BIGINT");
}

TEST_F(JsonAndText, WritesAsSparkDoes) {
  const std::string query = R"(SELECT 'a"' || chr(1) s, '-inf'::FLOAT f, 1.50 m, NULL::INT n,
      '\x00\xFFAB'::BLOB b, TIMESTAMPTZ '2024-07-01 01:02:03' t, MAP {1: [{'x': NULL::DATE}, NULL]} p)";
  const std::string path = write("json", query);
  std::string line;
  std::getline(std::ifstream(path), line);
  EXPECT_EQ(line, R"({"s":"a\"\u0001","f":"-Infinity","m":1.50,"b":"AP9BQg==",)"
                  R"("t":"2024-07-01T01:02:03.000-04:00","p":{"1":[{},null]}})");
  EXPECT_EQ(read_files("json", {path}, {}, {last_schema}), rows_of(query));
  EXPECT_EQ(read("json", R"({"m":0E-18,"d":{"18263":1},"t":86400})", {},
                 {"m DECIMAL(3,1), d MAP<DATE,INT>, t TIMESTAMP"}),
            Rows{"0.0|{2020-01-02=1}|1970-01-01 19:00:00-05"});
}

TEST_F(JsonAndText, ManyNestedValuesComeBack) {
  const std::string query = R"(SELECT i, CASE WHEN i % 7 > 0 THEN
      [CASE WHEN j <> 3 THEN {'s': repeat('x', j * 4), 'l': range(j), 'm': MAP {'k': nullif(j, 1)}} END
       FOR j IN range(i % 6)] END l,
      to_timestamp(1700000000 + i * 1800) t FROM range(7000) t(i))";
  const std::string path = write("json", query);
  EXPECT_EQ(read_files("json", {path}, {}, {last_schema, 500'000}), rows_of(query));
}

TEST_F(JsonAndText, TextHasARowForEachLineOrFile) {
  const char* text = "\xef\xbb\xbfx\r\n\ny;\rz";
  for (const std::uint64_t size : {1, 2, 100})
    EXPECT_EQ(read("text", text, {}, {.split_size = size}), (Rows{"x", "", "y;", "z"}));
  EXPECT_EQ(last_schema, "value STRING");
  EXPECT_EQ(read("text", text, {{"wholetext", "true"}}, {.split_size = 2}), Rows{text + 3});
  EXPECT_EQ(read("text", text, {{"lineSep", ";"}}, {.split_size = 2}), (Rows{"x\r\n\ny", "\rz"}));
  const std::string path = write("text", "FROM (VALUES ('a'), (NULL))", {{"compression", "gzip"}});
  EXPECT_TRUE(path.ends_with(".txt.gz"));
  EXPECT_EQ(read_files("text", {path}, {}, {}), (Rows{"a", ""}));
  EXPECT_TRUE(test::fails_with(ErrorCode::invalid_argument, {"one STRING"},
                               [&] { write("text", "SELECT 1"); }));
}

}  // namespace
}  // namespace faro::sql
