#pragma once

#include <map>
#include <string>
#include <vector>

#include "save/save.h"

namespace faro::sql {

// What the metastore keeps. The names of databases, tables and views are in lower case. A
// *location* is a path relative to the warehouse, or an absolute one outside it.

using Properties = std::map<std::string, std::string>;

inline constexpr std::string_view kCatalogName = "spark_catalog";
inline constexpr std::string_view kGlobalTemp = "global_temp";

struct DatabaseEntry {
  std::string name;
  std::string comment;
  std::string location;
  Properties properties;
};

struct TableName {
  std::string database;
  std::string name;

  std::string text() const { return database + "." + name; }
};

struct ColumnEntry {
  std::string name;
  DataType type;
  std::string comment{};
  int max_length = 0;          ///< A VARCHAR's.
  std::string default_text{};  ///< An expression in Spark's dialect.
};

struct TableEntry {
  enum class Kind : std::uint8_t { managed, unmanaged, view };

  TableName name;
  Kind kind = Kind::managed;
  std::string revision{};  ///< Each change of the entry or of the rows gives it another.
  std::string comment{};
  std::vector<ColumnEntry> columns{};
  std::size_t partition_columns = 0;  ///< They are the last ones.
  Properties properties{};

  std::string format{};
  Options options{};
  std::string location{};
  Buckets buckets{};
  std::vector<std::string> sort_by{};

  ViewText view{};

  Schema schema() const {
    Schema fields;
    for (const ColumnEntry& column : columns) fields.push_back({column.name, column.type});
    return fields;
  }
  std::span<const ColumnEntry> partitioning() const {
    return std::span(columns).last(partition_columns);
  }
};

[[noreturn]] inline void refuse_statement(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

}  // namespace faro::sql
