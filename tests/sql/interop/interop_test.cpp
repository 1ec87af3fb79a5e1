// Real Spark reads what faro writes, and faro what Spark writes. spark.py has Spark's half.

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "commands/statement.h"
#include "duck/sql_text.h"
#include "save/save.h"
#include "session/load.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::sql {
namespace {

// Spark writes a map to Avro in the order of its keys' hashes, which for these is theirs.
constexpr const char* kRows = R"(VALUES
  (1, true, -128, -32768, -2147483648, -9223372036854775808, '0.1', '1e-300', '-999.99',
   '-12345678.0123456789', '9999999999999999999999999999.9999999999',
   'é "q", \ ' || chr(10) || '😀', '0001-01-01', '2024-11-03 09:30:00.123456Z',
   '2024-03-10 02:30:00.000001', unhex('00FF'), [[1, NULL], [], NULL],
   MAP {'a': {'x': 1.5, 'y': ['a']}, 'b': NULL},
   {'t': '2000-01-01 00:00:00Z', 'u': {'v': '1500-03-01'}}, 'a/b'),
  (2, false, 127, 32767, 2147483647, 9223372036854775807, 'NaN', '-Infinity', '0.01', '0',
   '-0.0000000001', 'null', '9999-12-31', '1969-07-20 20:17:40.5Z', '1969-12-31 23:59:59.999999',
   unhex(''), [], MAP {}, {'t': NULL, 'u': NULL}, 'k=v'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1582-10-04',
   '2100-07-01 00:00:00Z', NULL, NULL, NULL, NULL, NULL, 'x y%20:+'),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
   NULL, NULL, NULL, NULL))";
constexpr const char* kColumns =
    "id INT, flag BOOLEAN, tiny TINYINT, small SMALLINT, medium INT, large BIGINT, single FLOAT, "
    "twice DOUBLE, d5 DECIMAL(5,2), d18 DECIMAL(18,10), d38 DECIMAL(38,10), words STRING, "
    "day DATE, instant TIMESTAMP, clock TIMESTAMP_NTZ, bytes BINARY, lists ARRAY<ARRAY<INT>>, "
    "pairs MAP<STRING, STRUCT<x: DECIMAL(2,1), y: ARRAY<STRING>>>, "
    "nested STRUCT<t: TIMESTAMP, u: STRUCT<v: DATE>>, part STRING";

class SparkTables : public testing::Test {
 protected:
  using Rows = std::vector<std::vector<std::string>>;

  // A table is named by its format and, unless it is the default, its codec.
  static std::vector<std::string> names() {
    std::vector<std::string> names{"parquet",    "parquet-zstd", "csv",
                                   "csv-gzip",   "json",         "json-bzip2",
                                   "avro",       "avro-deflate", "avro-zstandard",
                                   "avro-bzip2", "avro-xz",      "avro-uncompressed"};
    if (FARO_HAS_ORC) names.insert(names.end(), {"orc", "orc-zlib", "orc-snappy", "orc-lz4"});
    return names;
  }
  static std::string format_of(const std::string& name) { return name.substr(0, name.find('-')); }

  static Query rows_for(const std::string& format) {
    std::string items;
    std::size_t index = 0;
    for (const Field& field : parse_schema(kColumns)) {
      items += "col" + std::to_string(index++) + "::" + type_sql(field.type) + " AS " +
               quote_name(field.name) + ",";
    }
    return {std::string("SELECT * ") +
            (format == "csv" ? "EXCLUDE (bytes, lists, pairs, nested)" : "") + " FROM (SELECT " +
            items + " FROM (" + kRows + "))"};
  }

  Rows texts(const Query& query) {
    return session.connection().texts("SELECT t::VARCHAR FROM (" + query.text + ") t ORDER BY 1");
  }

  // Each file's folder and suffix.
  std::set<std::string> layout(const std::string& table) const {
    std::set<std::string> files;
    const std::string top = folder / table;
    for (const std::string& path : test::paths_below(top)) {
      const std::size_t name = path.rfind("/part-");
      if (name == std::string::npos) continue;
      std::string suffix = path.substr(path.find('.', name));
      if (suffix.starts_with(".c000")) suffix.erase(0, 5);  // Spark counts a task's files.
      files.insert(path.substr(top.size(), name - top.size()) + " " + suffix);
    }
    return files;
  }

  void save(const std::string& name) {
    WriteRequest request;
    request.format = format_of(name);
    if (request.format != name) request.options["compression"] = name.substr(name.find('-') + 1);
    if (request.format == "csv") request.options["header"] = "true";
    request.partition_by = {"part"};
    request.path = folder / ("faro/" + name);
    save_files(session, rows_for(request.format), request);
  }

  void check(const std::string& name) {
    const std::string format = format_of(name);
    const Query expected = rows_for(format);
    Schema schema = schema_of(session.describe(expected));
    const Query found =
        load_files(session, {format,
                             format == "csv" ? Options{{"header", "true"}} : Options{},
                             format == "csv" || format == "json" ? schema : Schema{},
                             {folder / ("spark/" + name)}});
    if (format == "avro") schema[2].type = schema[3].type = {DataType::Kind::int32};
    EXPECT_EQ(schema_text(schema_of(session.describe(found))), schema_text(schema));
    EXPECT_EQ(texts(found), texts(expected));
    EXPECT_EQ(layout("faro/" + name), layout("spark/" + name));
  }

  // What a column of the hybrid calendar holds, or else why it is refused.
  std::string early(const std::string& format, const std::string& column) try {
    const Query table = load_files(session, {format, {}, {}, {folder / ("hybrid/" + format)}});
    return session.connection().texts("SELECT " + column + "::VARCHAR FROM (" + table.text +
                                      ")")[0][0];
  } catch (const Error& error) {
    const bool explains = std::string_view(error.what()).find("calendar") != std::string_view::npos;
    return explains ? "refused" : error.what();
  }

  test::TempDir folder;
  Context context{Conf()
                      .set("spark.master", "local[2]")
                      .set("spark.sql.session.timeZone", "Europe/Berlin")
                      .set("spark.sql.warehouse.dir", folder / "warehouse")};
  SessionState session{context};
};

TEST_F(SparkTables, EachReadsWhatTheOtherWrites) {
  const char* const home = std::getenv("SPARK_HOME");
  if (home == nullptr || *home == '\0') GTEST_SKIP() << "SPARK_HOME is not set";
  for (const std::string& name : names()) EXPECT_NO_THROW(save(name)) << name;
  for (const char* statement :
       {"CREATE DATABASE shop",
        "CREATE TABLE shop.sales PARTITIONED BY (day) CLUSTERED BY (n, s) INTO 5 BUCKETS AS "
        "SELECT int(id) AS n, 'é' || id AS s, if(id % 2 = 0, 'x/y', 'odd') AS day FROM range(20)",
        "INSERT OVERWRITE shop.sales PARTITION (day = 'odd') SELECT id, NULL FROM range(100, 110)"})
    run_statement(session, statement);

  const test::Outcome spark =
      test::run({test::source_path("tests/sql/interop/run_spark.sh"), folder.path()});
  ASSERT_EQ(spark.status, 0) << spark.out << spark.err;
  EXPECT_TRUE(spark.out.empty()) << spark.out;

  for (const std::string& name : names()) {
    SCOPED_TRACE(name);
    EXPECT_NO_THROW(check(name));
  }
  for (const std::string format : {"parquet", "avro", "orc"}) {
    if (format == "orc" && !FARO_HAS_ORC) continue;
    const std::string day = early(format, "day");
    EXPECT_TRUE(day == "1000-01-01" || (format == "parquet" && day == "refused")) << format << day;
    EXPECT_EQ(early(format, "instant"), "refused") << format;
  }
}

}  // namespace
}  // namespace faro::sql
