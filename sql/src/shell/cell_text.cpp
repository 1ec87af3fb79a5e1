#include "shell/cell_text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace faro::sql {
namespace {

bool is_bare_in_json(const DataType& type) {
  using enum DataType::Kind;
  if (type.kind != other) return type.kind >= boolean && type.kind <= decimal;
  return type.other_name.ends_with("INT") || type.other_name == "UINTEGER";
}

}  // namespace

DataType spelled_type(const DataType& type) {
  if (type.children.empty()) return {DataType::Kind::string};
  DataType spelled = type;
  for (Field& child : spelled.children) child.type = spelled_type(child.type);
  return spelled;
}

SpelledVector::SpelledVector(duckdb_vector vector, const DataType& type)
    : type_(&type),
      values_(duckdb_vector_get_data(vector)),
      validity_(duckdb_vector_get_validity(vector)) {
  if (type.children.empty()) return;
  if (type.kind != DataType::Kind::record) vector = duckdb_list_vector_get_child(vector);
  for (const Field& child : type.children) {
    children_.emplace_back(type.kind == DataType::Kind::array
                               ? vector
                               : duckdb_struct_vector_get_child(vector, children_.size()),
                           child.type);
  }
}

std::string_view SpelledVector::spelling(std::size_t row) const {
  return string_of(static_cast<const duckdb_string_t*>(values_)[row]);
}

void SpelledVector::append_text(std::string& out, std::size_t row) const {
  if (children_.empty()) {
    out += spelling(row);
  } else {
    append_json(out, row);
  }
}

void SpelledVector::append_json(std::string& out, std::size_t row) const {
  if (is_null(row)) {
    out += "null";
  } else if (children_.empty()) {
    append_scalar(out, row);
  } else if (type_->kind == DataType::Kind::record) {
    append_fields(out, row);
  } else {
    append_entries(out, row);
  }
}

void SpelledVector::append_entries(std::string& out, std::size_t row) const {
  const bool is_map = type_->kind == DataType::Kind::map;
  const auto [first, count] = static_cast<const duckdb_list_entry*>(values_)[row];
  out += is_map ? '{' : '[';
  std::string key;
  for (std::size_t entry = first; entry < first + count; ++entry) {
    if (entry > first) out += ',';
    if (is_map) {
      key.clear();
      children_[0].append_text(key, entry);
      append_json_string(out, key);
      out += ':';
    }
    children_.back().append_json(out, entry);
  }
  out += is_map ? '}' : ']';
}

void SpelledVector::append_fields(std::string& out, std::size_t row) const {
  for (std::size_t i = 0; i < children_.size(); ++i) {
    out += i == 0 ? '{' : ',';
    const std::string& name = type_->children[i].name;
    append_json_string(out, name.empty() ? fmt::format("col{}", i + 1) : name);
    out += ':';
    children_[i].append_json(out, row);
  }
  out += '}';
}

void SpelledVector::append_scalar(std::string& out, std::size_t row) const {
  const std::string_view text = spelling(row);
  if (!is_bare_in_json(*type_)) {
    const std::size_t start = out.size();
    append_json_string(out, text);
    const bool is_time =
        type_->kind == DataType::Kind::timestamp || type_->kind == DataType::Kind::timestamp_ntz;
    if (const std::size_t space = out.find(' ', start); is_time && space != std::string::npos)
      out[space] = 'T';
  } else if (text.ends_with("nan")) {
    // JSON has no such numbers. These are Spark's strings for them.
    out += R"("NaN")";
  } else if (text.ends_with("inf")) {
    out += text.starts_with('-') ? R"("-Infinity")" : R"("Infinity")";
  } else {
    // DuckDB leaves the 0 out where a decimal has no digits before its point.
    const std::size_t digits = text.starts_with('-') ? 1 : 0;
    out.append(text, 0, digits).append(text[digits] == '.' ? "0" : "").append(text, digits);
  }
}

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char c) { return c >= ' ' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump();
  }
}

}  // namespace faro::sql
