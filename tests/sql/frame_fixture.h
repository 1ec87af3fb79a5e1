#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "faro/core/context.h"
#include "faro/sql/files.h"
#include "support/errors.h"

namespace faro::sql {

/// A session in Berlin's time zone, on two threads, whose SQL is in DuckDB's dialect.
class FrameFixture : public testing::Test {
 protected:
  static Conf settings() {
    Conf conf;
    conf.set("spark.master", "local[2]");
    conf.set("spark.sql.session.timeZone", "Europe/Berlin");
    conf.set("spark.faro.sql.dialect", "duckdb");
    return conf;
  }

  /// Such as "[1,a][2,b]".
  static std::string in_order(const DataFrame& rows) {
    std::string text;
    for (const Row& row : rows.collect()) text += row.text();
    return text;
  }
  static std::string sorted(const DataFrame& rows) {
    std::vector<std::string> texts;
    for (const Row& row : rows.collect()) texts.push_back(row.text());
    std::ranges::sort(texts);
    std::string text;
    for (const std::string& row : texts) text += row;
    return text;
  }

  Context sc{settings()};
  Session spark{sc};
};

}  // namespace faro::sql
