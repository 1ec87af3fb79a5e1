// The operators that choose and order one DataFrame's rows.

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "frame/formula.h"
#include "frame/projection.h"
#include "functions/type_rules.h"

namespace faro::sql {
namespace {

DataFrame cut(const DataFrame& rows, std::string_view clause, std::int64_t count) {
  if (count < 0) refuse_use(fmt::format("the {} cannot be {}", to_lower(clause), count));
  return wrap(frame_of(rows).nested("", fmt::format(" {} {}", clause, count)));
}

}  // namespace

DataFrame DataFrame::filter(const Column& condition) const {
  Frame frame = frame_of(*this);
  const Term term = bind_condition(Binder(frame, true), condition);
  // A window must see the rows that the filter removes.
  if (std::ranges::any_of(frame.columns, &Attribute::pinned)) frame = frame.nested();
  make_room(frame, {&term, 1});
  // DuckDB would move a random filter that reads no column to above a join.
  if (term.once && term.sql.find("random()") != std::string::npos) {
    frame.columns.push_back(attributes_of(frame, {&term, 1}).at(0));
    frame = frame.nested();
    frame.where = frame.columns.back().sql;
    frame.columns.pop_back();
    return wrap(std::move(frame));
  }
  if (!frame.where.empty()) frame.where += " AND ";
  frame.where += Binder(frame).inlined(term.sql);
  return wrap(std::move(frame));
}

DataFrame DataFrame::drop_na(const Texts& names) const {
  const ColumnList columns = names.empty() ? ColumnList("*") : ColumnList(names);
  return filter(make_column({[columns](const Binder& binder, const std::string&) {
    std::string all = "(true";
    for (const Term& term : binder.bind_all(columns)) {
      all += dialect::is_real(term.type) ? " AND NOT isnan(" + term.sql + ")"
                                         : " AND " + term.sql + " IS NOT NULL";
    }
    return std::vector{Term{all + ")", DataType::Kind::boolean}};
  }}));
}

DataFrame DataFrame::distinct() const {
  return wrap(only_visible(frame_of(*this)).nested("DISTINCT "));
}

DataFrame DataFrame::drop_duplicates(const Texts& names) const {
  const Frame frame = only_visible(frame_of(*this));
  const Binder binder(frame);
  std::vector<std::string> positions;
  for (const std::string& name : names)
    positions.push_back(std::to_string(binder.index_of(name) + 1));
  return wrap(frame.nested(
      names.empty() ? "DISTINCT " : fmt::format("DISTINCT ON ({}) ", faro::join(positions))));
}

DataFrame DataFrame::order_by_list(const ColumnList& columns) const {
  Frame frame = frame_of(*this);
  if (columns.empty()) refuse_use("order_by needs at least one column");
  // The keys are added as columns, since a constant in ORDER BY would mean a position.
  const std::size_t size = frame.columns.size();
  std::vector<Term> terms;
  std::vector<std::string> keys;
  for (const dialect::SortKey& key : Binder(frame, true).bind_keys(columns)) {
    terms.push_back(key.term);
    keys.push_back(std::to_string(size + terms.size()) + direction_of(key));
  }
  check_row_wise(Binder(frame), terms);
  if (std::ranges::any_of(frame.columns, &Attribute::pinned)) frame = frame.nested();
  make_room(frame, terms);
  std::ranges::move(attributes_of(frame, terms), std::back_inserter(frame.columns));
  frame = frame.nested("", " ORDER BY " + faro::join(keys));
  frame.columns.resize(size);
  return wrap(std::move(frame));
}

DataFrame DataFrame::limit(std::int64_t rows) const { return cut(*this, "LIMIT", rows); }
DataFrame DataFrame::offset(std::int64_t rows) const { return cut(*this, "OFFSET", rows); }

}  // namespace faro::sql
