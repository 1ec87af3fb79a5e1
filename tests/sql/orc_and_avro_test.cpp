#include <gtest/gtest.h>

#include "faro/base/disk.h"
#include "format_rig.h"
#include "support/errors.h"

namespace faro::sql {
namespace {

using test::fails_with;

// Each column has its nulls in other rows, and the lists outgrow a chunk.
constexpr const char* kEveryStoredType = R"(
  SELECT if(i % 2 = 0, i % 3 = 0, NULL) AS a, if(i % 3 > 0, (i % 256 - 128)::TINYINT, NULL) AS b,
    (i - 2500)::SMALLINT AS c, if(i % 5 > 0, (2147483647 - i)::INT, NULL) AS d,
    if(i % 2 = 0, -9223372036854775807 - 1 + i, 9223372036854775807 - i) AS e,
    ['0.1', 'nan', '-inf', '-0.0', NULL][i % 5 + 1]::FLOAT AS f, i / 7 AS g,
    ((i - 2500) * 0.01)::DECIMAL(4, 2) AS h, (i - 2500)::DECIMAL(9, 3) AS j,
    if(i % 7 > 0, (i * -1.5)::DECIMAL(18, 10), NULL) AS k,
    (repeat('9', 38)::HUGEINT * (i % 3 - 1))::DECIMAL(38, 0) AS l,
    if(i % 11 > 0, repeat('é', i % 20), NULL) AS m, unhex('ff00' || repeat('80', i % 15)) AS n,
    DATE '0001-01-01' + (i * 700)::INT AS o,
    make_timestamptz((i - 2500) * 812345678901) AS p, make_timestamp((i - 2500) * 999) AS q,
    if(i % 13 > 0, [[if(x = 2, NULL, 'a text that is long ' || x) FOR x IN range(y)]
                    FOR y IN range(i % 6)], NULL) AS r,
    if(i % 4 > 0, MAP {'k': {'x': i, 'y': [i, NULL]}, 'l': NULL}, NULL) AS s,
    if(i % 3 > 0, {'u': if(i % 2 > 0, {'v': i, 'w': ['x']}, NULL), 'z': 'z'}, NULL) AS t
  FROM (SELECT range AS i FROM range(5000)))";

class OrcAndAvro : public testing::TestWithParam<std::string>, protected FormatRig {
 protected:
  void SetUp() override {
    if (is_orc() && !FARO_HAS_ORC) {
      EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"scripts/orc"}, [&] { save("SELECT 1 a"); }));
      GTEST_SKIP() << "built without ORC";
    }
  }
  bool is_orc() const { return GetParam() == "orc"; }
  std::string save(const std::string& query, const Options& options = {}) {
    return write(GetParam(), query, options);
  }
  Lines load(const Lines& paths, const Reading& how = {}) { return read(GetParam(), paths, how); }
};

TEST_P(OrcAndAvro, EachTypeComesBack) {
  const std::string path = save(kEveryStoredType);
  EXPECT_TRUE(path.ends_with(is_orc() ? "0.zstd.orc" : "0.snappy.avro")) << path;
  EXPECT_EQ(load({path}), lines(kEveryStoredType));
  Schema expected = schema_of(connection.describe(kEveryStoredType));
  if (!is_orc()) expected[1].type = expected[2].type = {DataType::Kind::int32};
  EXPECT_EQ(schema_text(table), schema_text(expected));
  EXPECT_EQ(load({path}, {.wanted = {18, 3}}),
            lines(std::string("SELECT t, d FROM (") + kEveryStoredType + ")"));
  EXPECT_EQ(memory.used(), 0);
}

TEST_P(OrcAndAvro, AFileOfNoRowsKeepsItsSchema) {
  EXPECT_EQ(load({save("SELECT 1 AS a, ['b'] AS b WHERE false")}), Lines{});
  EXPECT_EQ(schema_text(table), "a INT, b ARRAY<STRING>");
}

TEST_P(OrcAndAvro, EachCodecComesBackAndNamesItsFiles) {
  const std::string query = "SELECT range AS a, 'text ' || range % 100 AS b FROM range(20000)";
  const std::string plain = save(query, {{"compression", "Uncompressed"}});
  EXPECT_TRUE(plain.ends_with("part-0." + GetParam()));
  for (const std::string& codec : is_orc()
                                      ? Lines{"snappy", "zlib", "lz4", "zstd"}
                                      : Lines{"snappy", "deflate", "zstandard", "bzip2", "xz"}) {
    const std::string path = save(query, {{"compression", codec}});
    EXPECT_TRUE(path.ends_with("." + codec + "." + GetParam())) << path;
    EXPECT_LT(read_file(path).size(), read_file(plain).size()) << codec;
    EXPECT_TRUE(load({path}) == lines(query)) << codec;
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"gzip", "snappy"},
                         [&] { save(query, {{"compression", "gzip"}}); }));
}

TEST_P(OrcAndAvro, EachRowIsInOneSplit) {
  const std::string query = "SELECT range AS a, md5(range::VARCHAR) AS b FROM range(30000)";
  const std::string path =
      save(query, is_orc() ? Options{{"orc.stripe.size", "100000"}} : Options{});
  for (const std::uint64_t size : {9'973U, 200'000U}) {
    EXPECT_TRUE(load({path}, {.split_size = size}) == lines(query)) << size;
    EXPECT_GE(filled_splits, 3);
  }
}

TEST_P(OrcAndAvro, AGivenSchemaMatchesByName) {
  const Lines paths{save("SELECT 1 AS a, {'x': 1.5, 'y': 'y'} AS s, 0.5::FLOAT AS unused"),
                    save("SELECT 0.5::FLOAT AS b, {'z': 7} AS S, 2::BIGINT AS A")};
  EXPECT_EQ(load(paths, {.schema = "s STRUCT<z: DOUBLE, x: DECIMAL(20,3)>, B DOUBLE, a TINYINT"}),
            (Lines{"({'z': NULL, 'x': 1.500}, NULL, 1)", "({'z': 7.0, 'x': NULL}, 0.5, 2)"}));
  EXPECT_EQ(load(paths, {.schema = "b FLOAT"}), (Lines{"(NULL,)", "(0.5,)"}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"s.typo", paths[0]}, [&] {
    load(paths, {.schema = "a INT, s STRUCT<y: STRING, typo: INT>"});
  }));
  for (const char* schema : {"a STRING", "a FLOAT", "s STRUCT<x: DECIMAL(9,0)>", "s ARRAY<INT>"}) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {paths[0], "cannot be read as"},
                           [&] { load(paths, {.schema = schema}); }));
  }
}

TEST_P(OrcAndAvro, FilesThatDisagreeAreNamed) {
  const std::string first = save("SELECT 1 AS a, {'x': 1} AS s");
  EXPECT_EQ(load({first, save("SELECT {'x': 3} AS s, 2 AS a")}),
            (Lines{"(1, {'x': 1})", "(2, {'x': 3})"}));
  const std::string retyped = save("SELECT 1 AS a, {'x': 'x'} AS s");
  const std::string fewer = save("SELECT 1 AS a");
  const std::string more = save("SELECT 2 AS a, {'x': 2, 'y': 2} AS s");
  for (const auto& [other, words] :
       {std::pair{retyped, "is STRING, but INT"}, {fewer, "lacks the column"}, {more, "s.y"}}) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {first, other, words},
                           [&, &path = other] { load({first, path}); }));
  }
  if (!is_orc()) return;
  EXPECT_EQ(load({fewer, first, more}, {.options = {{"mergeschema", "true"}}}),
            (Lines{"(1, NULL)", "(1, {'x': 1, 'y': NULL})", "(2, {'x': 2, 'y': 2})"}));
}

TEST_P(OrcAndAvro, AValueThatDoesNotFitIsNamed) {
  const std::string path = save(R"(SELECT [300] AS a, 123.4 AS b, '\xFF'::BLOB AS c)");
  for (const auto& [schema, words] : {std::pair{"a ARRAY<TINYINT>", "300, which does not fit"},
                                      {"b DECIMAL(4,2)", "does not fit DECIMAL(4,2)"},
                                      {"c STRING", "not UTF-8"}}) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {path, words},
                           [&, &ddl = schema] { load({path}, {.schema = ddl}); }));
  }
}

TEST_P(OrcAndAvro, WhatAFileCannotHoldIsRefused) {
  const auto refuses = [&](ErrorCode code, const char* words, const char* query) {
    return fails_with(code, {words}, [&] { save(query); });
  };
  EXPECT_TRUE(refuses(ErrorCode::bad_data, "infinity", "SELECT DATE 'infinity' AS a"));
  EXPECT_TRUE(refuses(ErrorCode::bad_data, "infinity", "SELECT TIMESTAMPTZ '-infinity' AS a"));
  const char* const early = "SELECT DATE '1582-10-04' - range::INT AS a FROM range(40000)";
  EXPECT_TRUE(load({save(early)}) == lines(early));
  if (is_orc()) {
    EXPECT_TRUE(refuses(ErrorCode::bad_data, "calendar", "SELECT DATE '1582-10-05' AS a"));
    EXPECT_TRUE(refuses(ErrorCode::bad_data, "1900", "SELECT TIMESTAMPTZ '1899-12-31' AS a"));
    EXPECT_TRUE(refuses(ErrorCode::bad_data, "1969", "SELECT make_timestamptz(-1000) AS a"));
    EXPECT_EQ(load({save("SELECT MAP {1: 2} AS \"a `b.\"")}), Lines{"({1=2},)"});
  } else {
    EXPECT_TRUE(refuses(ErrorCode::invalid_argument, "rename", "SELECT {'a b': 1} AS a"));
    EXPECT_TRUE(refuses(ErrorCode::invalid_argument, "strings as keys", "SELECT MAP {1: 2} AS a"));
  }
}

TEST_P(OrcAndAvro, ACutOrDamagedFileIsNamed) {
  const std::string whole =
      read_file(save("SELECT range AS a, hash(a)::VARCHAR AS b FROM range(5000)"));
  Lines contents{"", "a,b\n1,2\n", whole};
  contents.back().replace(whole.size() - 8, 8, "damaged!");
  for (std::size_t size = 1; size < whole.size(); size += 1 + size / 2)
    contents.push_back(whole.substr(0, size));
  contents.push_back(whole.substr(0, whole.size() - 1));
  for (const std::string& content : contents) {
    const std::string path = folder.write("bad" + std::to_string(written++), content);
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {path}, [&] { load({path}); })) << content.size();
  }
}

TEST_P(OrcAndAvro, AFileMustMatchHadoopsChecksums) {
  const std::string path = save("SELECT 1 AS a");
  ASSERT_EQ(load({path}).size(), 1);
  folder.write("." + path.substr(path.rfind('/') + 1) + ".crc", {"crc\0\0\1\0\0sums", 12});
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {path, ".crc"}, [&] { load({path}); }));
}

TEST_P(OrcAndAvro, MemoryComesFromTheBudget) {
  const std::string path = save("SELECT repeat('a', 20000000) AS a");
  FormatRig small(8 * kMiB);
  EXPECT_TRUE(
      fails_with(ErrorCode::out_of_memory, {path}, [&] { small.read(GetParam(), {path}, {}); }));
  EXPECT_EQ(small.memory.used(), 0);
}

INSTANTIATE_TEST_SUITE_P(, OrcAndAvro, testing::Values("avro", "orc"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace faro::sql
