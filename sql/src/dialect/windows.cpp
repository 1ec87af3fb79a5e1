#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

using Side = ast::Bound::Side;

// How far it is after the current row, if that is plain to see.
std::optional<double> distance_of(const ast::Bound& bound) {
  double distance = std::numeric_limits<double>::infinity();
  if (bound.side == Side::current) return 0;
  if (bound.offset) {
    const std::string& digits = bound.offset->text;
    if (bound.offset->kind != Expr::Kind::number) return std::nullopt;
    std::from_chars(digits.data(), digits.data() + digits.size(), distance);
  }
  return bound.side == Side::preceding ? -distance : distance;
}

// The frame that Spark shows for a function that takes no other. Empty for one that does.
std::string fixed_frame(const Expr& call) {
  if (role_of(call.text) != Role::window || call.text == "nth_value") return "";
  if (call.text != "lag" && call.text != "lead") {
    return fmt::format("{} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
                       call.text == "cume_dist" ? "RANGE" : "ROWS");
  }
  std::string offset(call.operands.size() > 1 ? call.operands[1].place.spelling() : "1");
  if (call.text == "lag" && offset != "0")
    offset = offset.starts_with('-') ? offset.substr(1) : "-" + offset;
  return fmt::format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", offset);
}

// The offset of a RANGE over a key of this type.
Term range_offset(Term offset, const DataType& key) {
  if (is_datetime(key) && offset.type.is_interval() &&
      (key.kind != Kind::date || offset.type.last_unit <= Unit::day))
    return offset;
  if (key.kind == Kind::date && offset.type.kind == Kind::int32) return offset;
  if ((is_numeric(key) && is_numeric(offset.type)) || (key.is_interval() && key == offset.type))
    return coerce(std::move(offset), key);
  refuse(fmt::format("a RANGE over {} cannot have an offset of the type {}", key.text(),
                     offset.type.text()));
}

}  // namespace

const ast::Window& Resolver::definition_of(const ast::Window& window) const {
  const ast::Window* found = &window;
  // As in Spark, a name may stand for one more name.
  for (int step = 0; step < 2 && found->reference; ++step) {
    const auto is_it = [&](const auto& entry) { return entry.first == *found->reference; };
    if (std::ranges::count_if(clause_.windows, is_it) != 1)
      refuse_at(found->place, "WINDOW must define " + quote(*found->reference) + ", and only once");
    found = &std::ranges::find_if(clause_.windows, is_it)->second;
  }
  if (found->reference) refuse_at(found->place, "this must name a window that is written out");
  return *found;
}

// This and the next give DuckDB's SQL and Spark's name.
std::pair<std::string, std::string> Resolver::bound(const ast::Bound& bound,
                                                    const DataType* range_of) {
  if (bound.side == Side::current) return {"CURRENT ROW", "CURRENT ROW"};
  const auto side = [&](bool flipped) {
    return (bound.side == Side::preceding) != flipped ? " PRECEDING" : " FOLLOWING";
  };
  if (!bound.offset)
    return {std::string("UNBOUNDED") + side(false), std::string("UNBOUNDED") + side(false)};
  const Place& place = bound.offset->place;
  Term offset = Resolver({&translation()}, Scope(), {"a window's frame"}).value(*bound.offset).term;
  if (!offset.constant || offset.type.kind == Kind::null)
    refuse_at(place, "a frame's offset must be a constant that is not NULL");
  const std::string name = offset.name + side(false);
  // DuckDB takes no negative offset.
  const bool is_negative = bound.offset->kind == Expr::Kind::number && bound.offset->text[0] == '-';
  if (is_negative) offset = coerce(number_literal(bound.offset->text.substr(1)), offset.type);
  if (range_of != nullptr) {
    offset = at(place, [&] { return range_offset(offset, *range_of); });
  } else if (offset.type.kind != Kind::int32) {
    refuse_at(place, "an offset of ROWS must be an INT");
  }
  return {offset.sql + side(is_negative), name};
}

std::pair<std::string, std::string> Resolver::frame(const ast::Window& window,
                                                    std::span<const DataType> order) {
  const ast::Frame given = window.frame.value_or(
      order.empty() ? ast::Frame{.rows = true, .end = {Side::following}} : ast::Frame{});
  const std::optional<double> start = distance_of(given.start);
  const std::optional<double> end = distance_of(given.end);
  if ((!given.start.offset && given.start.side == Side::following) ||
      (!given.end.offset && given.end.side == Side::preceding) ||
      (start && end && *start > *end && given.start.offset && given.end.offset))
    refuse_at(window.place, "this window's frame ends before it starts");
  const bool has_offset = given.start.offset || given.end.offset;
  const bool is_bounded =
      has_offset || given.start.side == Side::current || given.end.side == Side::current;
  if (!given.rows && is_bounded && (order.empty() || (has_offset && order.size() > 1)))
    refuse_at(window.place, "RANGE needs an ORDER BY, and with an offset only one key in it");
  const DataType* const range_of = given.rows ? nullptr : order.data();
  auto [start_sql, start_name] = bound(given.start, range_of);
  auto [end_sql, end_name] = bound(given.end, range_of);
  // These frames are empty, and DuckDB takes them only with offsets on both sides.
  if (given.rows && given.start.side == Side::current && end_sql.ends_with("PRECEDING"))
    start_sql = "0 PRECEDING";
  if (given.rows && given.end.side == Side::current && start_sql.ends_with("FOLLOWING"))
    end_sql = "0 FOLLOWING";
  const std::string_view unit = given.rows ? "ROWS" : "RANGE";
  return {fmt::format("{} BETWEEN {} AND {}", unit, start_sql, end_sql),
          fmt::format("{} BETWEEN {} AND {}", unit, start_name, end_name)};
}

Value Resolver::windowed(const Expr& expr) {
  const ast::Window& window = definition_of(*expr.clauses->over);
  if (expr.clauses->distinct || expr.clauses->filter)
    refuse_at(expr.place, "Spark takes no DISTINCT and no FILTER before OVER");
  if (role_of(expr.text) == Role::window && window.order.empty())
    refuse_at(expr.place, expr.text + " needs a window with an ORDER BY");
  // A named window could otherwise have itself among its keys.
  Resolver keys(around_, *input_, clause_);
  keys.clause_.windows = {};
  Operands operands;
  std::string sql;
  std::string name;
  const auto add = [&](std::string_view lead, const std::string& key, const std::string& label) {
    sql.append(lead).append(key);
    name.append(lead).append(label);
  };
  for (const Expr& key : window.partition) {
    operands.add(keys.value(key));
    const Term& term = operands.terms.back();
    check_comparable(term.type, "PARTITION BY", key.place);
    add(sql.empty() ? " PARTITION BY " : ", ", term.sql, term.name);
  }
  std::vector<DataType> order;
  for (const ast::Order& key : window.order) {
    operands.add(keys.value(key.key));
    const Term& term = operands.terms.back();
    add(order.empty() ? " ORDER BY " : ", ", sort_sql(term, key),
        fmt::format("{} {} NULLS {}", term.name, key.descending ? "DESC" : "ASC",
                    key.nulls_first ? "FIRST" : "LAST"));
    order.push_back(term.type);
  }
  const auto [frame_sql, frame_name] = frame(window, order);
  if (const std::string fixed = fixed_frame(expr); fixed.empty()) {
    add(" ", frame_sql, frame_name);
  } else if (window.frame && frame_name != fixed) {
    refuse_at(window.place, expr.text + " takes no frame; leave it out");
  } else {
    add(" ", "", fixed);
  }
  Value result = invoke(expr, fmt::format(" OVER ({})", trim(sql)), std::move(operands));
  result.term.name += fmt::format(" OVER ({})", trim(name));
  result.term.constant = false;
  if (clause_.steps != nullptr) clause_.steps->hoist(result, expr.place);
  return result;
}

}  // namespace faro::sql::dialect::resolve
