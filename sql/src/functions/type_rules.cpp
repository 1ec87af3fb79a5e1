#include "functions/type_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "functions/casts.h"

namespace faro::sql::dialect {
namespace {

DataType wider_number(const DataType& a, const DataType& b) {
  if (is_real(a) || is_real(b)) return Kind::float64;
  if (is_integral(a) && is_integral(b)) return std::max(a.kind, b.kind);
  const DataType x = as_decimal(a);
  const DataType y = as_decimal(b);
  const int whole = std::max(x.precision - x.scale, y.precision - y.scale);
  const int scale = std::min<int>(std::max(x.scale, y.scale), 38 - whole);
  return DataType::decimal(whole + scale, scale);
}

std::optional<DataType> wider_than_string(const DataType& other) {
  if (is_integral(other)) return Kind::int64;
  if (is_numeric(other)) return Kind::float64;
  if (is_nested(other) || other.kind == Kind::other) return {};
  return other;
}

std::optional<DataType> wider_nested(const DataType& a, const DataType& b) {
  if (a.kind != b.kind || a.children.size() != b.children.size()) return {};
  DataType wider = a;
  for (std::size_t i = 0; i < a.children.size(); ++i) {
    auto child = find_wider_type(a.children[i].type, b.children[i].type);
    if (!child || !equal_ignoring_case(a.children[i].name, b.children[i].name)) return {};
    wider.children[i].type = *std::move(child);
  }
  return wider;
}

bool are_like_intervals(const DataType& a, const DataType& b) {
  return (a.is_year_month() && b.is_year_month()) || (a.is_day_time() && b.is_day_time());
}

// Spark compares structs whose fields have other names.
DataType with_names_of(DataType type, const DataType& model) {
  if (type.kind != model.kind || type.children.size() != model.children.size()) return type;
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    type.children[i] = {model.children[i].name,
                        with_names_of(type.children[i].type, model.children[i].type)};
  }
  return type;
}

// Gives an integer literal the other side's type, if it fits, so that a column needs no cast.
bool adopts_type(Term& literal, const DataType& to) {
  if (!literal.literal || !is_integral(literal.type)) return false;
  if (!is_integral(to) && to.kind != Kind::decimal) return false;
  const DataType room = as_decimal(to);
  const auto digits = std::ssize(*literal.literal) - (literal.literal->starts_with('-') ? 1 : 0);
  if (digits > room.precision - room.scale - (is_integral(to) ? 2 : 0)) return false;
  literal = coerce(std::move(literal), to);
  return true;
}

}  // namespace

void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

bool is_ordered(const DataType& type) {
  return type.kind != Kind::map && type != DataType::interval() &&
         std::ranges::all_of(type.children, is_ordered, &Field::type);
}

DataType as_decimal(const DataType& type) {
  switch (type.kind) {
    case Kind::int8: return DataType::decimal(3, 0);
    case Kind::int16: return DataType::decimal(5, 0);
    case Kind::int32: return DataType::decimal(10, 0);
    case Kind::int64: return DataType::decimal(20, 0);
    default: return type;
  }
}

DataType adjusted_decimal(int precision, int scale) {
  if (precision <= 38) return DataType::decimal(precision, scale);
  return DataType::decimal(38, std::max(38 - (precision - scale), std::min(scale, 6)));
}

std::optional<DataType> find_wider_type(const DataType& a, const DataType& b) {
  if (a == b || b.kind == Kind::null) return a;
  if (a.kind == Kind::null) return b;
  if (is_numeric(a) && is_numeric(b)) return wider_number(a, b);
  if (a.kind == Kind::string) return wider_than_string(b);
  if (b.kind == Kind::string) return wider_than_string(a);
  if (is_datetime(a) && is_datetime(b))
    return a.kind == Kind::timestamp || b.kind == Kind::timestamp ? Kind::timestamp
                                                                  : Kind::timestamp_ntz;
  if (are_like_intervals(a, b))
    return DataType::interval(std::min(a.first_unit, b.first_unit),
                              std::max(a.last_unit, b.last_unit));
  return is_nested(a) ? wider_nested(a, b) : std::nullopt;
}

DataType wider_type(const DataType& a, const DataType& b) {
  if (auto wider = find_wider_type(a, b)) return *std::move(wider);
  refuse(fmt::format("[DATATYPE_MISMATCH] {} and {} do not go together; cast one of them", a.text(),
                     b.text()));
}

DataType unify(std::span<Term> terms) {
  DataType type;
  for (const Term& term : terms) type = wider_type(type, term.type);
  for (Term& term : terms) term = coerce(std::move(term), type);
  return type;
}

void make_comparable(Term& left, Term& right) {
  if (left.type != right.type && !adopts_type(left, right.type) && !adopts_type(right, left.type)) {
    const DataType type = wider_type(left.type, with_names_of(right.type, left.type));
    left = coerce(std::move(left), type);
    right = coerce(std::move(right), type);
  }
  if (!is_ordered(left.type))
    refuse(fmt::format("[DATATYPE_MISMATCH] values of {} cannot be compared", left.type.text()));
}

Term condition(Term term) {
  if (term.type.kind != Kind::boolean && term.type.kind != Kind::null)
    refuse(fmt::format("[DATATYPE_MISMATCH] the condition {} is {}, and must be BOOLEAN",
                       quote(term.name), term.type.text()));
  return coerce(std::move(term), Kind::boolean);
}

bool can_assign(const DataType& from, const DataType& to) {
  if (from == to || from.kind == Kind::null) return true;
  if (is_nested(from)) {
    return from.kind == to.kind &&
           std::ranges::equal(from.children, to.children, can_assign, &Field::type, &Field::type);
  }
  return to.kind == Kind::string || (is_numeric(from) && is_numeric(to)) ||
         (is_datetime(from) && is_datetime(to)) || are_like_intervals(from, to);
}

Term assign(Term term, const DataType& to) {
  if (!can_assign(term.type, to))
    refuse(fmt::format(
        "[INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST] {} is {}, and needs a CAST to become {}",
        quote(term.name), term.type.text(), to.text()));
  return coerce(std::move(term), to);
}

std::optional<Term> implicit_cast(const Term& term, const DataType& to) {
  const bool is_parsed = term.type.kind == Kind::string && !is_nested(to);
  if (!is_parsed && !can_assign(term.type, to)) return {};
  return coerce(term, to);
}

Term coerce(Term term, const DataType& to) {
  if (term.type == to) return term;
  Term coerced = cast(term, to);
  coerced.name = std::move(term.name);
  if (is_integral(term.type) && (is_numeric(to) || to.kind == Kind::string))
    coerced.literal = std::move(term.literal);
  return coerced;
}

}  // namespace faro::sql::dialect
