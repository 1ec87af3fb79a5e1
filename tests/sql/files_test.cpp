#include <filesystem>

#include "frame_fixture.h"
#include "support/paths.h"
#include "support/temp_dir.h"

namespace faro::sql {
namespace {

namespace fs = std::filesystem;
using test::fails_with;

class TableFiles : public FrameFixture {
 protected:
  std::string save(const std::string& query, const std::string& name) {
    spark.sql(query).write().save(folder / name);
    return folder / name;
  }

  static std::vector<std::string> parts_of(const std::string& path) {
    std::vector<std::string> parts = test::paths_below(path);
    std::erase_if(parts, [](const std::string& part) { return !part.ends_with(".parquet"); });
    std::ranges::sort(parts);
    return parts;
  }

  static void spoil(const std::string& path) { fs::resize_file(path, fs::file_size(path) - 9); }

  test::TempDir folder;
};

TEST_F(TableFiles, ParquetKeepsEachType) {
  const DataFrame rows = spark.sql(
      "SELECT 1::TINYINT AS a, -2::SMALLINT AS b, 3 AS \"c 'x'\", 4::BIGINT AS d, 1.5::FLOAT AS e, "
      "'nan'::DOUBLE AS f, 12345678901234567890.123::DECIMAL(30,3) AS g, 'é' AS h, '\\x00'::BLOB "
      "AS i, DATE '1500-01-01' AS j, TIMESTAMPTZ '2024-03-31 03:00:00.000001' AS k, "
      "TIMESTAMP '2024-03-31 02:30:00' AS l, [{'m': MAP {1: [NULL, true]}}] AS n, NULL::INT AS o");
  rows.write().save(folder / "it's [1]*");
  const DataFrame read = spark.read().load(folder / "it's [1]*");
  EXPECT_EQ(read.schema(), rows.schema());
  EXPECT_EQ(in_order(read), in_order(rows));
  EXPECT_TRUE(fs::exists(folder / "it's [1]*/_SUCCESS"));
}

TEST_F(TableFiles, AnEmptyTableKeepsItsSchema) {
  const DataFrame read = spark.read().load(save("SELECT 1 AS a, 'x' AS b WHERE false", "empty"));
  EXPECT_EQ(schema_text(read.schema()), "a INT, b STRING");
  EXPECT_EQ(read.count(), 0);
}

TEST_F(TableFiles, FoldersGiveColumns) {
  spark
      .sql(
          "FROM (VALUES (1, 'a/b=c d%', 7), (2, NULL, 7), (3, '..', -1), (4, '007', 7)) t(n, s, k)")
      .write()
      .partition_by({"k", "s"})
      .save(folder / "t");
  EXPECT_TRUE(fs::exists(folder / "t/k=7/s=a%2Fb%3Dc d%25"));
  EXPECT_TRUE(fs::exists(folder / "t/k=7/s=__HIVE_DEFAULT_PARTITION__"));
  const DataFrame read = spark.read().load(folder / "t");
  EXPECT_EQ(schema_text(read.schema()), "n INT, k INT, s STRING");
  EXPECT_EQ(sorted(read), "[1,7,a/b=c d%][2,7,NULL][3,-1,..][4,7,007]");
  EXPECT_EQ(sorted(spark.read().load(folder / "t/k=-1")), "[3,..]");
  EXPECT_EQ(sorted(spark.read().option("basePath", folder / "t").load(folder / "t/k=-1")),
            "[3,-1,..]");
  EXPECT_EQ(sorted(spark.read().load(folder / "t/k=7/s=0*")), "[4,007]");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"s=..", "INT"},
                         [&] { spark.read().schema("n INT, s INT").load(folder / "t/k=-1"); }));
}

TEST_F(TableFiles, AFolderThatAFilterRulesOutIsNotOpened) {
  spark.sql("SELECT range AS n, range % 3 AS k FROM range(9)")
      .write()
      .partition_by("k")
      .save(folder / "t");
  spoil(parts_of(folder / "t/k=2").at(0));
  spark.read().load(folder / "t").create_or_replace_temp_view("t");
  EXPECT_EQ(in_order(spark.sql("SELECT sum(n) FROM t WHERE k < 2")), "[21]");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"k=2"}, [&] { spark.table("t").collect(); }));
}

TEST_F(TableFiles, SplitsGiveEachRowOnce) {
  spark.sql("COPY (SELECT range AS n FROM range(50000)) TO '" + folder / "big.parquet" +
            "' (ROW_GROUP_SIZE 2048)");
  fs::create_directories(folder / "t/k=1");
  fs::rename(folder / "big.parquet", folder / "t/k=1/big.parquet");
  Conf conf = settings();
  conf.set("spark.sql.files.maxPartitionBytes", "7001");
  Context context(conf);
  const Session session(context);
  session.read().load(folder / "t").create_or_replace_temp_view("t");
  EXPECT_EQ(in_order(session.sql("SELECT count(*), count(DISTINCT n), sum(k) FROM t")),
            "[50000,50000,50000]");
}

TEST_F(TableFiles, SortByOrdersEachFile) {
  spark.sql("FROM (VALUES (2), (NULL), (3), (1)) t(n)").write().sort_by("n").save(folder / "t");
  EXPECT_EQ(in_order(spark.read().load(folder / "t")), "[NULL][1][2][3]");
}

TEST_F(TableFiles, ModesSayWhatBecomesOfAnOldFolder) {
  const std::string path = save("SELECT 1 AS n", "t");
  const auto after = [&](const char* mode, const char* query) {
    spark.sql(query).write().mode(mode).save(path);
    return sorted(spark.read().load(path));
  };
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"exists"},
                         [&] { after("errorifexists", "SELECT 2 AS n"); }));
  EXPECT_EQ(after("Ignore", "SELECT 2 AS n"), "[1]");
  EXPECT_EQ(after("append", "SELECT 3 AS n"), "[1][3]");
  spark.read().load(path).create_or_replace_temp_view("old");
  EXPECT_EQ(after("overwrite", "SELECT n * 2 AS n FROM old"), "[2][6]");
  for (const char* mode : {"overwrite", "append"}) {
    EXPECT_THROW(after(mode, "SELECT if(range < 90000, 1, error('late')) AS n FROM range(99999)"),
                 Error);
    EXPECT_EQ(sorted(spark.read().load(path)), "[2][6]");
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(TableFiles, FilesThatDisagreeAreNamed) {
  const Texts paths{save("SELECT 1 AS a", "one"), save("SELECT 2::BIGINT AS a, 'x' AS b", "two")};
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"one/", "two/", "\"a\"", "mergeSchema"},
                         [&] { spark.read().load(paths).collect(); }));
  const DataFrame merged = spark.read().option("mergeSchema", true).load(paths);
  EXPECT_EQ(schema_text(merged.schema()), "a BIGINT, b STRING");
  EXPECT_EQ(sorted(merged), "[1,NULL][2,x]");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"two/", "BIGINT", "INT"},
                         [&] { spark.read().schema("a INT").load(paths).collect(); }));
}

TEST_F(TableFiles, ParquetMustMatchHadoopsChecksums) {
  const std::string path = save("SELECT 1 AS a", "t");
  const std::string name = fs::path(parts_of(path).at(0)).filename();
  folder.write("t/." + name + ".crc", {"crc\0\0\1\0\0sums", 12});
  EXPECT_TRUE(
      fails_with(ErrorCode::bad_data, {name, ".crc"}, [&] { spark.read().load(path).count(); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {name, ".crc"},
                         [&] { spark.read().schema("a BIGINT").load(path).count(); }));
}

TEST_F(TableFiles, RefusesWhatCannotBeSaved) {
  const auto refuses = [&](const DataFrameWriter& writer, std::string_view word) {
    return fails_with(ErrorCode::invalid_argument, {word}, [&] { writer.save(folder / "t"); });
  };
  const DataFrameWriter writer = spark.sql("SELECT 1 AS n, [1] AS list").write();
  EXPECT_TRUE(refuses(writer.partition_by("nope"), "nope"));
  EXPECT_TRUE(refuses(writer.partition_by("list"), "cannot name a folder"));
  EXPECT_TRUE(refuses(writer.option("compresion", "zstd"), "compresion"));
  EXPECT_TRUE(refuses(writer.format("xml"), "xml"));
  EXPECT_TRUE(refuses(writer.mode("replace"), "overwrite"));
  EXPECT_TRUE(refuses(spark.sql("SELECT 1 AS n, 2 AS N").write(), "two columns"));
  EXPECT_TRUE(refuses(spark.sql("SELECT uuid() AS id").write(), "UUID"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace faro::sql
