#include "duck/sql_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/detail/hex.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

struct PlainType {
  int id;
  std::string_view sql;
  DataType::Kind kind = DataType::Kind::other;
};

using enum DataType::Kind;

// The last three have ids that older headers lack.
constexpr auto kPlainTypes =
    std::to_array<PlainType>({{DUCKDB_TYPE_SQLNULL, "\"NULL\"", null},
                              {DUCKDB_TYPE_BOOLEAN, "BOOLEAN", boolean},
                              {DUCKDB_TYPE_TINYINT, "TINYINT", int8},
                              {DUCKDB_TYPE_SMALLINT, "SMALLINT", int16},
                              {DUCKDB_TYPE_INTEGER, "INTEGER", int32},
                              {DUCKDB_TYPE_BIGINT, "BIGINT", int64},
                              {DUCKDB_TYPE_FLOAT, "FLOAT", float32},
                              {DUCKDB_TYPE_DOUBLE, "DOUBLE", float64},
                              {DUCKDB_TYPE_VARCHAR, "VARCHAR", string},
                              {DUCKDB_TYPE_BLOB, "BLOB", binary},
                              {DUCKDB_TYPE_DATE, "DATE", date},
                              {DUCKDB_TYPE_TIMESTAMP_TZ, "TIMESTAMPTZ", timestamp},
                              {DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP", timestamp_ntz},
                              {DUCKDB_TYPE_UTINYINT, "UTINYINT"},
                              {DUCKDB_TYPE_USMALLINT, "USMALLINT"},
                              {DUCKDB_TYPE_UINTEGER, "UINTEGER"},
                              {DUCKDB_TYPE_UBIGINT, "UBIGINT"},
                              {DUCKDB_TYPE_HUGEINT, "HUGEINT"},
                              {DUCKDB_TYPE_UHUGEINT, "UHUGEINT"},
                              {DUCKDB_TYPE_TIME, "TIME"},
                              {DUCKDB_TYPE_TIME_NS, "TIME_NS"},
                              {DUCKDB_TYPE_TIME_TZ, "TIMETZ"},
                              {DUCKDB_TYPE_INTERVAL, "INTERVAL"},
                              {DUCKDB_TYPE_TIMESTAMP_S, "TIMESTAMP_S"},
                              {DUCKDB_TYPE_TIMESTAMP_MS, "TIMESTAMP_MS"},
                              {DUCKDB_TYPE_TIMESTAMP_NS, "TIMESTAMP_NS"},
                              {DUCKDB_TYPE_UUID, "UUID"},
                              {DUCKDB_TYPE_BIT, "BIT"},
                              {DUCKDB_TYPE_BIGNUM, "BIGNUM"},
                              {40, "GEOMETRY"},
                              {41, "VARIANT"},
                              {42, "TIMESTAMPTZ_NS"}});

std::string between(char mark, std::string_view text) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

// The fields of a struct that `row(1, 2)` made have no names.
std::string members_sql(const Schema& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const Field& member : members) {
    parts.push_back(fmt::format(
        "{} {}",
        quote_name(member.name.empty() ? fmt::format("col{}", parts.size() + 1) : member.name),
        type_sql(member.type)));
  }
  return join(parts);
}

template <auto Count, auto Name, auto Type>
Schema members_of(duckdb_logical_type type) {
  Schema members;
  for (idx_t i = 0; i < Count(type); ++i)
    members.push_back({take_text(Name(type, i)), data_type_of(LogicalType(Type(type, i)))});
  return members;
}

std::string enum_sql(duckdb_logical_type type) {
  std::vector<std::string> values(duckdb_enum_dictionary_size(type));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = quote_text(take_text(duckdb_enum_dictionary_value(type, i)));
  return fmt::format("ENUM({})", join(values));
}

}  // namespace

std::string quote_name(std::string_view name) {
  if (name.empty() || name.find('\0') != std::string_view::npos || !is_utf8(name))
    throw Error(ErrorCode::invalid_argument,
                quote(name) + " cannot be a name, which is UTF-8 without a NUL and not empty");
  return between('"', name);
}

std::string quote_text(std::string_view text) {
  if (!is_utf8(text))
    throw Error(ErrorCode::invalid_argument, "the text " + quote(text) + " is not UTF-8");
  if (text.find('\0') == std::string_view::npos) return between('\'', text);
  return fmt::format("system.main.decode(system.main.from_hex('{}'))", to_hex(as_bytes(text)));
}

std::string type_sql(const DataType& type) {
  switch (type.kind) {
    case decimal: return fmt::format("DECIMAL({},{})", type.precision, type.scale);
    case array: return type_sql(type.children.at(0).type) + "[]";
    case map:
      return fmt::format("MAP({}, {})", type_sql(type.children.at(0).type),
                         type_sql(type.children.at(1).type));
    case record: return fmt::format("STRUCT({})", members_sql(type.children));
    case other: return type.other_name;
    default: return std::string(std::ranges::find(kPlainTypes, type.kind, &PlainType::kind)->sql);
  }
}

std::string empty_query(const Schema& schema) {
  std::vector<std::string> items;
  items.reserve(schema.size());
  for (const Field& field : schema)
    items.push_back(fmt::format("NULL::{} AS {}", type_sql(field.type), quote_name(field.name)));
  return fmt::format("SELECT {} WHERE false", join(items));
}

DataType data_type_of(const LogicalType& type) {
  duckdb_logical_type handle = type.get();
  const auto child = [](duckdb_logical_type owned) { return data_type_of(LogicalType(owned)); };
  switch (type.id()) {
    case DUCKDB_TYPE_DECIMAL:
      return DataType::decimal(duckdb_decimal_width(handle), duckdb_decimal_scale(handle));
    case DUCKDB_TYPE_LIST: return DataType::array(child(duckdb_list_type_child_type(handle)));
    case DUCKDB_TYPE_MAP:
      return DataType::map(child(duckdb_map_type_key_type(handle)),
                           child(duckdb_map_type_value_type(handle)));
    case DUCKDB_TYPE_STRUCT:
      return DataType::record(
          members_of<duckdb_struct_type_child_count, duckdb_struct_type_child_name,
                     duckdb_struct_type_child_type>(handle));
    case DUCKDB_TYPE_ARRAY:
      return DataType::other(fmt::format("{}[{}]",
                                         type_sql(child(duckdb_array_type_child_type(handle))),
                                         duckdb_array_type_array_size(handle)));
    case DUCKDB_TYPE_UNION:
      return DataType::other(fmt::format(
          "UNION({})",
          members_sql(members_of<duckdb_union_type_member_count, duckdb_union_type_member_name,
                                 duckdb_union_type_member_type>(handle))));
    case DUCKDB_TYPE_ENUM: return DataType::other(enum_sql(handle));
    default: break;
  }
  const auto* const plain =
      std::ranges::find(kPlainTypes, static_cast<int>(type.id()), &PlainType::id);
  if (plain == kPlainTypes.end())
    throw Error(ErrorCode::unsupported,
                "a column has a type that only DuckDB's internals use; cast it");
  return plain->kind == other ? DataType::other(std::string(plain->sql)) : DataType{plain->kind};
}

Schema schema_of(const Columns& columns) {
  Schema schema;
  schema.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    schema.push_back({columns.names[i], data_type_of(columns.types[i])});
  return schema;
}

}  // namespace faro::sql
