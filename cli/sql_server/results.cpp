#include "results.h"

#include <algorithm>
#include <array>

namespace faro::cli {
namespace {

using apache::thrift::protocol::TType;
using sql::DataType;

struct HiveType {
  DataType::Kind kind;
  std::int32_t id;
  /// The field of Hive's union of columns that carries it, and the type of that field's values.
  std::int16_t field = 7;
  TType values = TType::T_STRING;
};

constexpr auto kHiveTypes = [] {
  using enum DataType::Kind;
  return std::to_array<HiveType>({{boolean, 0, 1, TType::T_BOOL},
                                  {int8, 1, 2, TType::T_BYTE},
                                  {int16, 2, 3, TType::T_I16},
                                  {int32, 3, 4, TType::T_I32},
                                  {int64, 4, 5, TType::T_I64},
                                  {float32, 5, 6, TType::T_DOUBLE},
                                  {float64, 6, 6, TType::T_DOUBLE},
                                  {string, 7},
                                  {other, 7},
                                  {timestamp, 8},
                                  {timestamp_ntz, 8},
                                  {binary, 9, 8},
                                  {array, 10},
                                  {map, 11},
                                  {record, 12},
                                  {decimal, 15},
                                  {null, 16},
                                  {date, 17}});
}();

HiveType hive_type(const DataType& type) {
  if (type.is_year_month() || type.is_day_time()) return {type.kind, type.is_day_time() ? 21 : 20};
  return *std::ranges::find(kHiveTypes, type.kind, &HiveType::kind);
}

// In the binary protocol, only a struct has an end, and nothing has a name.
void write_column(Protocol& out, const HiveType& type,
                  const sql::detail::ResultPage::Column& column, std::size_t rows) {
  out.writeFieldBegin("", TType::T_STRUCT, type.field);
  out.writeFieldBegin("values", TType::T_LIST, 1);
  out.writeListBegin(type.values, static_cast<std::uint32_t>(rows));
  if (rows > 0)
    out.getTransport()->write(column.values.data(),
                              static_cast<std::uint32_t>(column.values.size()));
  out.writeFieldBegin("nulls", TType::T_STRING, 2);
  out.writeBinary(column.nulls);
  out.writeFieldStop();
  out.writeFieldStop();
}

}  // namespace

hive::TableSchema described(const sql::Schema& schema) {
  hive::TableSchema table;
  for (const auto& [name, type] : schema) {
    hive::ColumnDescription& column = table.columns.emplace_back();
    column.name = name;
    column.position = static_cast<std::int32_t>(table.columns.size());
    // As in Spark, a nested type is only named.
    hive::PrimitiveType& primitive = column.type.entries.emplace_back().primitive;
    primitive.id = hive_type(type).id;
    if (type.kind != DataType::Kind::decimal) continue;
    hive::Qualifiers qualifiers;
    qualifiers.values["precision"].value = type.precision;
    qualifiers.values["scale"].value = type.scale;
    primitive.__set_qualifiers(qualifiers);
  }
  return table;
}

void FetchResponse::write(Protocol* out) const {
  out->writeFieldBegin("status", TType::T_STRUCT, 1);
  status.write(out);
  if (status.code == hive::StatusCode::success) {
    out->writeFieldBegin("hasMoreRows", TType::T_BOOL, 2);
    out->writeBool(page.has_more);
    out->writeFieldBegin("results", TType::T_STRUCT, 3);
    out->writeFieldBegin("startRowOffset", TType::T_I64, 1);
    out->writeI64(static_cast<std::int64_t>(page.first_row));
    out->writeFieldBegin("rows", TType::T_LIST, 2);
    out->writeListBegin(TType::T_STRUCT, 0);
    out->writeFieldBegin("columns", TType::T_LIST, 3);
    out->writeListBegin(TType::T_STRUCT, static_cast<std::uint32_t>(schema.size()));
    for (std::size_t i = 0; i < schema.size(); ++i)
      write_column(*out, hive_type(schema[i].type), page.columns[i], page.rows);
    out->writeFieldStop();
  }
  out->writeFieldStop();
}

}  // namespace faro::cli
