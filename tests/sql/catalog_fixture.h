#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "faro/core/context.h"
#include "faro/sql/files.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/temp_dir.h"

namespace faro::sql {

/// A session in Spark's dialect, with a warehouse of its own.
class CatalogFixture : public testing::Test {
 protected:
  Conf settings() const {
    Conf conf;
    conf.set("spark.master", "local[2]").set("spark.local.dir", folder / "scratch");
    conf.set("spark.sql.session.timeZone", "UTC").set("spark.sql.warehouse.dir", warehouse);
    return conf.set("spark.faro.output.sync", "false");
  }

  /// Such as "[1,a][2,b]". Those of a SELECT are sorted.
  static std::string rows_in(const Session& session, const std::string& statement) {
    std::vector<std::string> texts;
    for (const Row& row : session.sql(statement).collect()) texts.push_back(row.text());
    if (statement.starts_with("SELECT")) std::ranges::sort(texts);
    std::string text;
    for (const std::string& row : texts) text += row;
    return text;
  }
  std::string rows(const std::string& statement) const { return rows_in(spark, statement); }

  void run(std::initializer_list<std::string> statements) const {
    for (const std::string& statement : statements) spark.sql(statement);
  }
  testing::AssertionResult refuses(const std::string& statement, std::string_view words) const {
    return test::fails_with(ErrorCode::invalid_argument, {words}, [&] { rows(statement); });
  }

  /// All that is in the warehouse but the metadata, in order, and without the files' random names.
  std::string layout() const {
    std::vector<std::string> paths;
    for (std::string path : test::paths_below(warehouse)) {
      path.erase(0, warehouse.size() + 1);
      if (path.starts_with(".faro-catalog") || path.ends_with("_SUCCESS")) continue;
      if (const std::size_t name = path.find("/part-"); name != std::string::npos)
        path.replace(name + 1, path.find_first_of("._", name) - name - 1, "part");
      paths.push_back(path);
    }
    std::ranges::sort(paths);
    std::string text;
    for (const std::string& path : paths) text += (text.empty() ? "" : " ") + path;
    return text;
  }

  test::TempDir folder;
  std::string warehouse = std::filesystem::canonical(folder.path()) / "ware,house[1]";
  Context sc{settings()};
  Session spark{sc};
};

}  // namespace faro::sql
