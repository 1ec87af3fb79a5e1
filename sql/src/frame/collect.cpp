#include "frame/collect.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "frame/frame.h"
#include "frame/internals.h"
#include "functions/casts.h"
#include "run/run.h"

namespace faro::sql {
namespace {

// DuckDB makes the text of what a Cell holds as text.
DataType as_collected(DataType type, bool local_times) {
  using enum DataType::Kind;
  if (type.kind == decimal || type.kind == other) return {string};
  if (type.kind == timestamp && local_times) return {timestamp_ntz};
  for (Field& child : type.children) child.type = as_collected(child.type, local_times);
  return type;
}

Cell cell_at(duckdb_vector vector, const DataType& type, std::size_t row);

std::vector<Cell> fields_at(duckdb_vector vector, const Schema& fields, std::size_t row) {
  std::vector<Cell> cells;
  cells.reserve(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i)
    cells.push_back(cell_at(duckdb_struct_vector_get_child(vector, i), fields[i].type, row));
  return cells;
}

template <class T>
const T& value_at(duckdb_vector vector, std::size_t row) {
  return static_cast<const T*>(duckdb_vector_get_data(vector))[row];
}

Cell::Content content_at(duckdb_vector vector, const DataType& type, std::size_t row) {
  using enum DataType::Kind;
  switch (type.kind) {
    case boolean: return value_at<bool>(vector, row);
    case int8: return std::int64_t{value_at<std::int8_t>(vector, row)};
    case int16: return std::int64_t{value_at<std::int16_t>(vector, row)};
    case date:
    case int32: return std::int64_t{value_at<std::int32_t>(vector, row)};
    case timestamp:
    case timestamp_ntz:
    case int64: return value_at<std::int64_t>(vector, row);
    case float32: return double{value_at<float>(vector, row)};
    case float64: return value_at<double>(vector, row);
    case decimal: {
      // DuckDB writes .5 where the type has no digit before the point.
      std::string digits(string_of(value_at<duckdb_string_t>(vector, row)));
      if (type.precision == type.scale) digits.insert(digits.find('.'), "0");
      return digits;
    }
    case record: return fields_at(vector, type.children, row);
    case array:
    case map: break;
    default: return std::string(string_of(value_at<duckdb_string_t>(vector, row)));
  }
  const auto [offset, length] = value_at<duckdb_list_entry>(vector, row);
  duckdb_vector child = duckdb_list_vector_get_child(vector);
  std::vector<Cell> items;
  items.reserve(length);
  for (std::size_t i = offset; i < offset + length; ++i) {
    items.push_back(type.kind == map ? Cell(record, fields_at(child, type.children, i))
                                     : cell_at(child, type.children[0].type, i));
  }
  return items;
}

Cell cell_at(duckdb_vector vector, const DataType& type, std::size_t row) {
  if (type.kind == DataType::Kind::null || !is_valid(duckdb_vector_get_validity(vector), row))
    return {};
  return {type.kind, content_at(vector, type, row)};
}

}  // namespace

std::vector<Row> collect_rows(SessionState& session, Query query, const Schema& schema,
                              bool local_times) {
  const auto locked = session.lock();
  // Chunks are read by these types, and SQL may have replaced a table since they were found.
  const Schema now = schema_of(session.describe(query));
  const auto in_duckdb = [](const Field& field) { return type_sql(field.type); };
  if (!std::ranges::equal(now, schema, {}, in_duckdb, in_duckdb))
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the columns of a DataFrame have changed from {} to {}; make it again",
                            schema_text(schema), schema_text(now)));
  std::vector<std::string> items;
  bool casts = false;
  for (const Field& field : schema) {
    const DataType type = as_collected(field.type, local_times);
    casts = casts || type != field.type;
    std::string item = fmt::format("#{}", items.size() + 1);
    if (field.type.first_unit != DataType::Unit::none) {
      item = dialect::cast({item, field.type}, type).sql;
    } else if (type != field.type) {
      item += "::" + type_sql(type);
    }
    items.push_back(std::move(item));
  }
  if (casts) query.text = fmt::format("SELECT {} FROM ({}\n)", join(items), query.text);

  const auto shared = std::make_shared<const Schema>(schema);
  std::vector<Row> rows;
  run_query(session, query, [&](const Chunk& chunk) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      std::vector<Cell> cells;
      cells.reserve(schema.size());
      for (std::size_t i = 0; i < schema.size(); ++i)
        cells.push_back(cell_at(chunk.vector(i), schema[i].type, row));
      rows.emplace_back(shared, std::move(cells));
    }
  });
  return rows;
}

Schema DataFrame::schema() const { return slot_->frame.schema(); }

std::vector<std::string> DataFrame::columns() const {
  std::vector<std::string> names;
  for (Field& field : schema()) names.push_back(std::move(field.name));
  return names;
}

std::vector<Row> DataFrame::collect() const {
  if (slot_->frame.columns.empty()) return {};
  return collect_rows(*slot_->frame.session, detail::query_of(*this), schema());
}

std::uint64_t DataFrame::count() const {
  if (slot_->frame.columns.empty()) return 0;
  Query query = detail::query_of(*this);
  query.text = fmt::format("SELECT count(*) FROM ({}\n)", query.text);
  query.schema = {{"count", {DataType::Kind::int64}}};
  return collect_rows(*slot_->frame.session, query, query.schema).at(0).get<std::uint64_t>(0);
}

void DataFrame::create_or_replace_temp_view(const std::string& name) const {
  // DuckDB would rename the second in silence.
  std::set<std::string> seen;
  for (const std::string& column : columns()) {
    if (!seen.insert(to_lower(column)).second)
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the view {} would have two columns {}; rename or drop one",
                              quote(name), quote(column)));
  }
  slot_->frame.session->set_view(name, detail::query_of(*this));
}

}  // namespace faro::sql
