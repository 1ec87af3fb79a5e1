#pragma once

#include <concepts>
#include <map>
#include <string>
#include <vector>

#include "faro/sql/session.h"

// Private, and not exported.
namespace faro::sql {
struct WriteRequest;
}  // namespace faro::sql

#pragma GCC visibility push(default)

namespace faro::sql {

/// The value of an option: a text, a character, a bool or a number.
struct OptionValue {
  template <class Text>
    requires std::constructible_from<std::string, const Text&>
  OptionValue(const Text& value) : text(value) {}
  template <std::integral Number>
  OptionValue(Number value) : text(std::to_string(value)) {
    if constexpr (std::same_as<Number, bool>) text = value ? "true" : "false";
  }
  OptionValue(char value) : text(1, value) {}
  OptionValue(double value);

  std::string text;
};

/// Says how to read files. Each call gives a changed copy.
class [[nodiscard]] DataFrameReader {
 public:
  explicit DataFrameReader(Session session) : session_(std::move(session)) {}

  /// parquet, which is the default, csv, json, text, orc or avro.
  DataFrameReader format(std::string name) const;
  DataFrameReader option(std::string_view key, OptionValue value) const;
  DataFrameReader schema(Schema fields) const;
  /// Such as "author STRING, pages INT".
  DataFrameReader schema(std::string_view ddl) const { return schema(parse_schema(ddl)); }

  /// Lists files, folders and globs, and settles their schema. Actions read the rows.
  DataFrame load(const Texts& paths) const;
  DataFrame parquet(const Texts& paths) const { return format("parquet").load(paths); }
  DataFrame csv(const Texts& paths) const { return format("csv").load(paths); }
  DataFrame json(const Texts& paths) const { return format("json").load(paths); }
  DataFrame text(const Texts& paths) const { return format("text").load(paths); }
  DataFrame orc(const Texts& paths) const { return format("orc").load(paths); }
  DataFrame avro(const Texts& paths) const { return format("avro").load(paths); }

 private:
  Session session_;
  std::string format_ = "parquet";
  std::map<std::string, std::string> options_;
  Schema schema_;
};

/// Says how to save a DataFrame. Each call gives a changed copy.
class [[nodiscard]] DataFrameWriter {
 public:
  explicit DataFrameWriter(DataFrame rows) : rows_(std::move(rows)) {}

  DataFrameWriter format(std::string name) const;
  DataFrameWriter option(std::string_view key, OptionValue value) const;
  /// errorifexists, which is the default, append, overwrite or ignore.
  DataFrameWriter mode(std::string name) const;
  /// These columns become `key=value` folders.
  DataFrameWriter partition_by(Texts columns) const;
  /// These columns order the rows of each file.
  DataFrameWriter sort_by(Texts columns) const;
  /// For a table: each file has one of so many buckets, by Spark's hash of these columns.
  DataFrameWriter bucket_by(int buckets, Texts columns) const;

  /// Makes a table of the catalog, such as "sales" or "shop.sales". With the option `path` it is
  /// unmanaged. The mode append matches columns by name.
  void save_as_table(const std::string& name) const;
  /// Adds the rows to a table, by the columns' positions. The mode overwrite replaces its rows.
  void insert_into(const std::string& name) const;

  /// The folder appears whole or not at all.
  void save(const std::string& folder) const;
  void parquet(const std::string& folder) const { format("parquet").save(folder); }
  void csv(const std::string& folder) const { format("csv").save(folder); }
  void json(const std::string& folder) const { format("json").save(folder); }
  void text(const std::string& folder) const { format("text").save(folder); }
  void orc(const std::string& folder) const { format("orc").save(folder); }
  void avro(const std::string& folder) const { format("avro").save(folder); }

 private:
  WriteRequest request() const;

  DataFrame rows_;
  std::string format_;
  std::map<std::string, std::string> options_;
  std::string mode_ = "errorifexists";
  std::vector<std::string> partition_by_;
  std::vector<std::string> sort_by_;
  int buckets_ = 0;
  std::vector<std::string> bucket_by_;
};

}  // namespace faro::sql

#pragma GCC visibility pop
