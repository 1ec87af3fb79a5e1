#include "frame/casts.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

// A real as a JVM prints it, from DuckDB's shortest digits, such as "1.5e-05" or "15000000.0".
std::string real_as_text() {
  const std::string text = "CAST(abs($0) AS VARCHAR)";
  return fmt::format(
      "(CASE WHEN isnan($0) THEN 'NaN' WHEN isinf($0) THEN if($0 < 0, '-Infinity', 'Infinity') "
      "WHEN $0 = 0 OR (abs($0) >= 0.001 AND abs($0) < 10000000) THEN CAST($0 AS VARCHAR) "
      "ELSE if($0 < 0, '-', '') || regexp_replace(regexp_replace("
      "trim(replace(split_part({0}, 'e', 1), '.', ''), '0'), '^(.)', '\\1.'), '\\.$$', '.0') || "
      "'E' || "
      "CASE WHEN contains({0}, 'e') THEN CAST(split_part({0}, 'e', 2) AS INTEGER) "
      "WHEN abs($0) >= 1 THEN strpos({0}, '.') - 2 "
      "ELSE 1 - length(regexp_extract({0}, '^0\\.0*')) END END)",
      text);
}

[[noreturn]] void refuse_cast(const Term& term, const DataType& to) {
  refuse_use(fmt::format("cannot cast {} from {} to {}", quote(term.name), term.type.value().text(),
                         to.text()));
}

// Spark casts structs by position, and DuckDB by name.
std::string nested_cast(const Binder& binder, const Term& term, const DataType& to, bool or_null) {
  const DataType& from = term.type.value();
  if (from.kind != to.kind || from.children.size() != to.children.size()) refuse_cast(term, to);
  const auto child = [&](std::size_t i, std::string sql) {
    const Term part{.sql = std::move(sql), .name = term.name, .type = from.children[i].type};
    return escaped(cast_term(binder, part, to.children[i].type, or_null).sql);
  };
  const auto each = [&](std::string_view list, std::size_t i) {
    return fmt::format("list_transform({}, lambda faro_item: {})", list, child(i, "faro_item"));
  };
  if (to.kind == DataType::Kind::array) return each("$0", 0);
  if (to.kind == DataType::Kind::map)
    return fmt::format("map({}, {})", each("map_keys($0)", 0), each("map_values($0)", 1));
  std::vector<std::string> fields;
  fields.reserve(to.children.size());
  for (std::size_t i = 0; i < to.children.size(); ++i) {
    fields.push_back(escaped(quote_name(to.children[i].name)) +
                     " := " + child(i, fmt::format("struct_extract_at(faro_item, {})", i + 1)));
  }
  return fmt::format(
      "list_extract(list_transform([$0], lambda faro_item: "
      "CASE WHEN faro_item IS NOT NULL THEN struct_pack({}) END), 1)",
      join(fields));
}

std::string string_cast(DataType::Kind from, bool or_null) {
  switch (from) {
    case DataType::Kind::timestamp: return "CAST(CAST($0 AS TIMESTAMP) AS VARCHAR)";
    case DataType::Kind::binary: return or_null ? "TRY(decode($0))" : "decode($0)";
    case DataType::Kind::float32:
    case DataType::Kind::float64: return real_as_text();
    default: return "CAST($0 AS VARCHAR)";
  }
}

// Of the casts that are left to DuckDB.
bool spark_casts(DataType::Kind from, DataType::Kind to) {
  using enum DataType::Kind;
  const auto is_time = [](DataType::Kind kind) {
    return kind == date || kind == timestamp || kind == timestamp_ntz;
  };
  return from != binary && to != binary && (from == string || is_time(from) == is_time(to));
}

std::string cast_pattern(const Binder& binder, const Term& term, const DataType& to, bool or_null) {
  using enum DataType::Kind;
  const DataType& from = term.type.value();
  const auto plain = [&](std::string_view value) {
    return fmt::format("{}CAST({} AS {})", or_null ? "TRY_" : "", value, escaped(type_sql(to)));
  };
  const bool is_real = from.kind == float32 || from.kind == float64;
  if (from.kind == null || from.kind == other || to.kind == other) return plain("$0");
  if (!from.children.empty() || !to.children.empty()) return nested_cast(binder, term, to, or_null);
  // DuckDB rounds where Spark cuts, and reads "2.7" and "0x10" as integers.
  if (is_integer(to) && (is_real || from.kind == decimal)) return plain("trunc($0)");
  if (is_integer(to) && from.kind == string) {
    const std::string failure = fmt::format(
        "error('cannot cast ''' || $0 || ''' to {}; try_cast gives a null')", to.text());
    return fmt::format(
        "(CASE WHEN NOT regexp_full_match($0, '\\s*[+-]?[0-9]+\\s*') THEN {} ELSE {} END)",
        or_null ? "NULL" : failure, plain("$0"));
  }
  if (from.kind == timestamp && is_number(to))
    return plain(is_integer(to) ? "floor(epoch_us($0) * 0.000001)" : "epoch_us($0) * 0.000001");
  if (to.kind == timestamp && is_number(from))
    return is_integer(from) ? "make_timestamptz(CAST($0 AS BIGINT) * 1000000)"
                            : "make_timestamptz(CAST(trunc($0 * 1000000) AS BIGINT))";
  if (to.kind == string) return string_cast(from.kind, or_null);
  if (to.kind == binary && from.kind == string) return "encode($0)";
  if (!spark_casts(from.kind, to.kind)) refuse_cast(term, to);
  return plain("$0");
}

// Whether DuckDB's common type of the two is Spark's, apart from what unify_terms casts.
bool mixes(const DataType& a, const DataType& b, bool nested) {
  using enum DataType::Kind;
  if (a.kind == null || b.kind == null || a.kind == other || b.kind == other) return true;
  if (a.kind != b.kind) {
    if (!a.children.empty() || !b.children.empty()) return false;
    if (a.kind == string || b.kind == string) return !nested;
    return is_number(a) == is_number(b) && a.kind != boolean && b.kind != boolean;
  }
  return std::ranges::equal(a.children, b.children, [](const Field& x, const Field& y) {
    return equal_ignoring_case(x.name, y.name) && mixes(x.type, y.type, true);
  });
}

}  // namespace

bool is_integer(const DataType& type) {
  return type.kind >= DataType::Kind::int8 && type.kind <= DataType::Kind::int64;
}

bool is_number(const DataType& type) {
  return type.kind >= DataType::Kind::int8 && type.kind <= DataType::Kind::decimal;
}

Term cast_term(const Binder& binder, Term term, const DataType& to, bool or_null) {
  if (binder.type_of(term) == to) return term;
  Term cast = fill(cast_pattern(binder, term, to, or_null), {&term, 1});
  cast.name = std::move(term.name);
  cast.type = to;
  return cast;
}

void unify_terms(const Binder& binder, std::span<Term* const> terms) {
  using enum DataType::Kind;
  const Term* lead = nullptr;  // The first that has a type, or better one that is no string.
  bool integers = true;
  bool floats = true;
  for (Term* term : terms) {
    const DataType& type = binder.type_of(*term);
    if (type.kind == null) continue;
    if (lead != nullptr && !mixes(lead->type.value(), type, false))
      refuse_use(fmt::format("{} is {} and {} is {}, which do not go together; cast one",
                             quote(lead->name), lead->type.value().text(), quote(term->name),
                             type.text()));
    if (lead == nullptr || lead->type.value().kind == string) lead = term;
    integers = integers && (is_integer(type) || type.kind == string);
    floats = floats && type.kind == float32;
  }
  if (lead == nullptr) return;
  DataType for_strings = lead->type.value();
  if (is_number(for_strings)) for_strings = {integers ? int64 : float64};
  for (Term* term : terms) {
    const DataType::Kind kind = binder.type_of(*term).kind;
    if (kind == string) *term = cast_term(binder, *term, for_strings);
    if (kind == float32 && !floats) *term = cast_term(binder, *term, {float64});
  }
}

}  // namespace faro::sql
