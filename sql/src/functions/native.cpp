#include "functions/native.h"

#include <algorithm>

#include "duck/database.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_zone.h"
#include "functions/nested/native_aggregates.h"
#include "functions/parameters.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

LogicalType logical_type_of(const DataType& type) {
  const auto plain = [](duckdb_type id) { return LogicalType(duckdb_create_logical_type(id)); };
  std::vector<LogicalType> children;
  std::vector<duckdb_logical_type> handles;
  std::vector<const char*> names;
  for (const Field& child : type.children) {
    handles.push_back(children.emplace_back(logical_type_of(child.type)).get());
    names.push_back(child.name.c_str());
  }
  switch (type.kind) {
    case Kind::boolean: return plain(DUCKDB_TYPE_BOOLEAN);
    case Kind::int8: return plain(DUCKDB_TYPE_TINYINT);
    case Kind::int16: return plain(DUCKDB_TYPE_SMALLINT);
    case Kind::int32: return plain(DUCKDB_TYPE_INTEGER);
    case Kind::int64: return plain(DUCKDB_TYPE_BIGINT);
    case Kind::float32: return plain(DUCKDB_TYPE_FLOAT);
    case Kind::float64: return plain(DUCKDB_TYPE_DOUBLE);
    case Kind::decimal: return LogicalType(duckdb_create_decimal_type(type.precision, type.scale));
    case Kind::string: return plain(DUCKDB_TYPE_VARCHAR);
    case Kind::binary: return plain(DUCKDB_TYPE_BLOB);
    case Kind::date: return plain(DUCKDB_TYPE_DATE);
    case Kind::timestamp: return plain(DUCKDB_TYPE_TIMESTAMP_TZ);
    case Kind::timestamp_ntz: return plain(DUCKDB_TYPE_TIMESTAMP);
    case Kind::array: return LogicalType(duckdb_create_list_type(handles[0]));
    case Kind::map: return LogicalType(duckdb_create_map_type(handles[0], handles[1]));
    case Kind::record:
      return LogicalType(duckdb_create_struct_type(handles.data(), names.data(), names.size()));
    default: return plain(type.is_interval() ? DUCKDB_TYPE_INTERVAL : DUCKDB_TYPE_ANY);
  }
}

NativeColumn column_of(duckdb_vector vector, bool with_type) {
  NativeColumn column{vector, nullptr, duckdb_vector_get_validity(vector)};
  if (with_type) {
    const LogicalType type(duckdb_vector_get_column_type(vector));
    column.type = type.id();
    if (column.type == DUCKDB_TYPE_DECIMAL) {
      column.precision = duckdb_decimal_width(type.get());
      column.scale = duckdb_decimal_scale(type.get());
    } else if (column.type == DUCKDB_TYPE_LIST || column.type == DUCKDB_TYPE_MAP) {
      column.children.push_back(column_of(duckdb_list_vector_get_child(vector), true));
    } else if (column.type == DUCKDB_TYPE_STRUCT) {
      for (idx_t i = 0; i < duckdb_struct_type_child_count(type.get()); ++i)
        column.children.push_back(column_of(duckdb_struct_vector_get_child(vector, i), true));
      return column;
    }
  }
  column.data = duckdb_vector_get_data(vector);
  return column;
}

void check_utf8(std::string_view text) {
  if (!is_utf8(text))
    throw Error(ErrorCode::bad_data,
                "a STRING must be UTF-8 in faro, and " + quote(text, 60) + " is not");
}

}  // namespace

// DuckDB owns it, and calls it from any thread.
class RegisteredNative {
 public:
  RegisteredNative(const Native& native, Database& database, bool trying)
      : native_(native), database_(database), trying_(trying) {}

  static void add(const Native& native, Connection& connection, bool trying) {
    const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> owned(
        duckdb_create_scalar_function());
    duckdb_scalar_function function = owned.get();
    const std::string name = (trying ? "faro_try_" : "faro_") + std::string(native.name);
    duckdb_scalar_function_set_name(function, name.c_str());
    for (const Parameter& parameter : parse_parameters(native.parameters)) {
      const LogicalType type =
          logical_type_of(parameter.kind == "any" ? DataType() : named_type(parameter.kind));
      (parameter.repeats ? duckdb_scalar_function_set_varargs
                         : duckdb_scalar_function_add_parameter)(function, type.get());
    }
    duckdb_scalar_function_set_return_type(function,
                                           logical_type_of(named_type(native.result)).get());
    // Otherwise DuckDB would take it that only a null gives a null.
    duckdb_scalar_function_set_special_handling(function);
    if ((native.traits & kVolatile) != 0) duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_function(function, run);
    duckdb_scalar_function_set_extra_info(
        function, new RegisteredNative(native, connection.database(), trying),
        [](void* gone) { delete static_cast<RegisteredNative*>(gone); });
    if (duckdb_register_scalar_function(connection.get(), function) != DuckDBSuccess)
      throw Error(ErrorCode::failed, "DuckDB refuses the function " + name);
  }

 private:
  static void run(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    auto& self = *static_cast<RegisteredNative*>(duckdb_scalar_function_get_extra_info(info));
    try {
      std::unique_ptr<NativeRow> row = self.borrow_row();
      self.run_rows(*row, input, output);
      const std::lock_guard lock(self.mutex_);
      self.idle_.push_back(std::move(row));
    } catch (...) {
      duckdb_scalar_function_set_error(info, current_error().what());
    }
  }

  std::unique_ptr<NativeRow> borrow_row() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<NativeRow>(database_);
    std::unique_ptr<NativeRow> row = std::move(idle_.back());
    idle_.pop_back();
    return row;
  }

  void run_rows(NativeRow& row, duckdb_data_chunk input, duckdb_vector output) const {
    row.inputs_.resize(duckdb_data_chunk_get_column_count(input));
    const bool takes_any = native_.parameters.find("any") != std::string_view::npos;
    bool skips_nulls = false;
    for (std::size_t i = 0; i < row.size(); ++i) {
      row.inputs_[i] = column_of(duckdb_data_chunk_get_vector(input, i), takes_any);
      if (row.inputs_[i].validity != nullptr) skips_nulls = (native_.traits & kSeesNulls) == 0;
    }
    row.output_ = output;
    row.result_ = duckdb_vector_get_data(output);
    row.trying_ = trying_;
    row.gives_string_ = native_.result == "string";
    const auto has_null = [&] {
      return std::ranges::any_of(row.inputs_, [&](const NativeColumn& argument) {
        return !is_valid(argument.validity, row.row_);
      });
    };
    const std::size_t rows = duckdb_data_chunk_get_size(input);
    for (row.row_ = 0; row.row_ < rows; ++row.row_)
      skips_nulls&& has_null() ? row.give_null() : native_.run(row);
  }

  const Native& native_;
  Database& database_;
  bool trying_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<NativeRow>> idle_;
};

Int128 NativeColumn::digits(std::size_t row) const {
  if (type == DUCKDB_TYPE_TINYINT) return at<std::int8_t>(row);
  if (type == DUCKDB_TYPE_INTEGER) return at<std::int32_t>(row);
  if (type == DUCKDB_TYPE_BIGINT) return at<std::int64_t>(row);
  if (precision <= 4) return at<std::int16_t>(row);
  if (precision <= 9) return at<std::int32_t>(row);
  if (precision <= 18) return at<std::int64_t>(row);
  return Int128{at<duckdb_hugeint>(row).upper} << 64 | at<duckdb_hugeint>(row).lower;
}

NativeRow::NativeRow(Database& database) : database_(&database) {}
NativeRow::~NativeRow() = default;

TimeZone& NativeRow::zone_named(std::string_view name) {
  for (const auto& [known, zone] : zones_) {
    if (known == name) return *zone;
  }
  auto zone = std::make_unique<TimeZone>(std::string(name), *database_);
  return *zones_.emplace_back(name, std::move(zone)).second;
}

void NativeRow::give_text(std::string_view text) {
  if (gives_string_) check_utf8(text);
  set_string(output_, static_cast<duckdb_string_t*>(result_), row_, text);
}

void NativeRow::give_texts(std::span<const std::string_view> texts) {
  const std::size_t first = duckdb_list_vector_get_size(output_);
  if (duckdb_list_vector_reserve(output_, first + texts.size()) != DuckDBSuccess)
    throw std::bad_alloc();
  duckdb_list_vector_set_size(output_, first + texts.size());
  duckdb_vector child = duckdb_list_vector_get_child(output_);
  auto* values = static_cast<duckdb_string_t*>(duckdb_vector_get_data(child));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    check_utf8(texts[i]);
    set_string(child, values, first + i, texts[i]);
  }
  give(duckdb_list_entry{first, texts.size()});
}

void NativeRow::fail(const std::string& message) {
  if (!trying_) throw Error(ErrorCode::bad_data, message);
  give_null();
}

void add_natives(Database& database) {
  Connection connection(database);
  connection.run("BEGIN");
  for (const Natives* group : native_groups()) {
    for (const Native& native : *group) {
      RegisteredNative::add(native, connection, false);
      if ((native.traits & kHasTry) != 0) RegisteredNative::add(native, connection, true);
    }
  }
  add_native_aggregates(connection);
  connection.run("COMMIT");
}

}  // namespace faro::sql::dialect
