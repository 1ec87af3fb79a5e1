#include "server/listings.h"

#include <algorithm>
#include <array>
#include <map>

#include "commands/metadata.h"
#include "faro/base/text.h"
#include "functions/table.h"

namespace faro::sql {
namespace {

using detail::Listing;
using Cell = std::optional<std::string>;
constexpr std::nullopt_t kNull = std::nullopt;

// In the order of Listing::Kind. A column is a STRING, unless its type follows it.
constexpr auto kListedColumns = std::to_array<std::string_view>({
    "TABLE_CAT",
    "TABLE_SCHEM TABLE_CATALOG",
    "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME "
    "SELF_REFERENCING_COL_NAME REF_GENERATION",
    "TABLE_TYPE",
    "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:INT TYPE_NAME COLUMN_SIZE:INT "
    "BUFFER_LENGTH:BYTE DECIMAL_DIGITS:INT NUM_PREC_RADIX:INT NULLABLE:INT REMARKS COLUMN_DEF "
    "SQL_DATA_TYPE:INT SQL_DATETIME_SUB:INT CHAR_OCTET_LENGTH:INT ORDINAL_POSITION:INT IS_NULLABLE "
    "SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:SHORT IS_AUTO_INCREMENT",
    "TYPE_NAME DATA_TYPE:INT PRECISION:INT LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS "
    "NULLABLE:SHORT CASE_SENSITIVE:BOOLEAN SEARCHABLE:SHORT UNSIGNED_ATTRIBUTE:BOOLEAN "
    "FIXED_PREC_SCALE:BOOLEAN AUTO_INCREMENT:BOOLEAN LOCAL_TYPE_NAME MINIMUM_SCALE:SHORT "
    "MAXIMUM_SCALE:SHORT SQL_DATA_TYPE:INT SQL_DATETIME_SUB:INT NUM_PREC_RADIX:INT",
    "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:INT SPECIFIC_NAME",
    "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:INT PK_NAME",
    "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME "
    "FKCOLUMN_NAME KEY_SEQ:INT UPDATE_RULE:INT DELETE_RULE:INT FK_NAME PK_NAME DEFERRABILITY:INT",
});

/// What JDBC is told of a type. -1 is a null.
struct JdbcType {
  DataType::Kind kind;
  std::string_view name;
  int code;  ///< Of java.sql.Types.
  int bytes = -1;
  int precision = -1;  ///< Only a number has one.
  int decimals = -1;
};

constexpr auto kJdbcTypes = [] {
  using enum DataType::Kind;
  return std::to_array<JdbcType>({{null, "VOID", 0, 1},
                                  {boolean, "BOOLEAN", 16, 1, -1, 0},
                                  {int8, "TINYINT", -6, 1, 3, 0},
                                  {int16, "SMALLINT", 5, 2, 5, 0},
                                  {int32, "INT", 4, 4, 10, 0},
                                  {int64, "BIGINT", -5, 8, 19, 0},
                                  {float32, "FLOAT", 6, 4, 7, 7},
                                  {float64, "DOUBLE", 8, 8, 15, 15},
                                  {string, "STRING", 12},
                                  {binary, "BINARY", -2},
                                  {decimal, "DECIMAL", 3, -1, 38},
                                  {date, "DATE", 91, 4},
                                  {timestamp, "TIMESTAMP", 93, 8, -1, 6},
                                  {timestamp_ntz, "TIMESTAMP_NTZ", 93, 8, -1, 6},
                                  {array, "ARRAY", 2003},
                                  {map, "MAP", 2000},
                                  {record, "STRUCT", 2002},
                                  {other, "INTERVAL", 1111}});
}();

Cell count_or_null(int count) { return count < 0 ? Cell() : std::to_string(count); }

Schema listed_schema(Listing::Kind kind) {
  Schema schema;
  for (const std::string& column :
       split_list(kListedColumns.at(static_cast<std::size_t>(kind)), ' ')) {
    const std::vector<std::string> parts = split_list(column, ':');
    schema.push_back({parts[0], DataType::parse(parts.size() > 1 ? parts[1] : "STRING")});
  }
  return schema;
}

bool is_wanted(std::string_view pattern, std::string_view name) {
  return pattern.empty() || matches_search_pattern(pattern, name);
}

std::vector<std::string> wanted_databases(SessionState& session, const Listing& listing) {
  std::vector<std::string> names = list_databases(session);
  names.emplace_back("global_temp");
  std::erase_if(names, [&](const std::string& name) { return !is_wanted(listing.schema, name); });
  return names;
}

// As in Spark, the temporary views are in no database, and so are listed with each.
std::vector<ListedTable> wanted_tables(SessionState& session, const Listing& listing) {
  std::vector<std::string> databases = wanted_databases(session, listing);
  databases.emplace_back();
  std::vector<ListedTable> tables;
  for (const std::string& database : databases) {
    for (ListedTable& table : list_tables(session, database)) {
      if (is_wanted(listing.name, table.name)) tables.push_back(std::move(table));
    }
  }
  return tables;
}

void add_tables(Spool& out, SessionState& session, const Listing& listing) {
  for (const ListedTable& table : wanted_tables(session, listing)) {
    const std::string type = table.is_view ? "VIEW" : "TABLE";
    const auto is_type = [&](const std::string& name) { return equal_ignoring_case(name, type); };
    if (listing.table_types.empty() || std::ranges::any_of(listing.table_types, is_type))
      out.add({"", table.database, table.name, type, table.comment});
  }
}

void add_columns(Spool& out, SessionState& session, const Listing& listing) {
  for (const ListedTable& table : wanted_tables(session, listing)) {
    int position = 0;
    for (const auto& [name, type, comment] : table.columns) {
      ++position;
      if (!is_wanted(listing.column, name)) continue;
      JdbcType jdbc = *std::ranges::find(kJdbcTypes, type.kind, &JdbcType::kind);
      if (type.kind == DataType::Kind::decimal) {
        jdbc.bytes = type.precision;
        jdbc.decimals = type.scale;
      }
      out.add({kNull,
               table.database.empty() ? Cell() : table.database,
               table.name,
               name,
               std::to_string(jdbc.code),
               type.text(),
               count_or_null(jdbc.bytes),
               kNull,
               count_or_null(jdbc.decimals),
               count_or_null(jdbc.precision < 0 ? -1 : 10),
               "1",
               comment,
               kNull,
               kNull,
               kNull,
               kNull,
               std::to_string(position),
               "YES",
               kNull,
               kNull,
               kNull,
               kNull,
               "NO"});
    }
  }
}

void add_types(Spool& out) {
  for (const JdbcType& type : kJdbcTypes) {
    using enum DataType::Kind;
    const bool is_number = type.precision >= 0;
    const bool is_nested = type.kind == array || type.kind == map || type.kind == record;
    out.add({std::string(type.name), std::to_string(type.code), count_or_null(type.precision),
             kNull, kNull, kNull, "1", type.kind == string ? "1" : "0", is_nested ? "0" : "3",
             is_number ? "0" : "1", "0", "0", kNull, "0", type.kind == decimal ? "38" : "0", kNull,
             kNull, count_or_null(is_number ? 10 : -1)});
  }
}

void add_functions(Spool& out, SessionState& session, const Listing& listing) {
  // JDBC's numbers for a function that gives a value, and one that gives rows.
  std::map<std::string, std::string> kinds;
  for (const dialect::Group* group : dialect::function_groups()) {
    for (const dialect::Function& function : group->rows) {
      for (const std::string& name : split_list(function.names, ' '))
        kinds[name] = group->role == dialect::Role::generator ? "2" : "1";
    }
  }
  for (const auto& [name, kind] : kinds) {
    if (is_wanted(listing.name, name))
      out.add({kNull, session.current_database(), name, "", kind, name});
  }
}

std::size_t character_size(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return size;
}

}  // namespace

bool matches_search_pattern(std::string_view pattern, std::string_view name) {
  // Only the latest wildcard ever has to take more, so no pattern takes exponential time.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!name.empty()) {
    const std::size_t escape = pattern.size() > 1 && pattern[0] == '\\' ? 1 : 0;
    if (pattern.starts_with('%') || pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      retry = {pattern, name};
    } else if (pattern.starts_with('_')) {
      pattern.remove_prefix(1);
      name.remove_prefix(character_size(name));
    } else if (equal_ignoring_case(pattern.substr(escape, 1), name.substr(0, 1))) {
      pattern.remove_prefix(escape + 1);
      name.remove_prefix(1);
    } else if (retry) {
      retry->second.remove_prefix(character_size(retry->second));
      std::tie(pattern, name) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of("%*") == std::string_view::npos;
}

std::unique_ptr<Spool> spool_listing(SessionState& session, const Listing& listing,
                                     std::shared_ptr<SpoolSpace> space) {
  constexpr std::size_t kLongestPattern = 1024;
  if (std::max({listing.schema.size(), listing.name.size(), listing.column.size()}) >
      kLongestPattern)
    throw Error(ErrorCode::invalid_argument, "a pattern for names has at most 1024 bytes");
  auto out = std::make_unique<Spool>(std::move(space), listed_schema(listing.kind));
  switch (listing.kind) {
    case Listing::Kind::schemas:
      for (const std::string& name : wanted_databases(session, listing)) out->add({name, ""});
      break;
    case Listing::Kind::tables: add_tables(*out, session, listing); break;
    case Listing::Kind::table_types:
      for (const char* type : {"TABLE", "VIEW"}) out->add({std::string(type)});
      break;
    case Listing::Kind::columns: add_columns(*out, session, listing); break;
    case Listing::Kind::types: add_types(*out); break;
    case Listing::Kind::functions: add_functions(*out, session, listing); break;
    default: break;  // As in Spark, there are no catalogs and no keys.
  }
  return out;
}

}  // namespace faro::sql
