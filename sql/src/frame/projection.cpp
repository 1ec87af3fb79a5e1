// The operators on one DataFrame's columns.

#include "frame/projection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/formula.h"
#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql {
namespace {

// A column that has been left out stays within reach of a filter or a sort, while its name is free.
void keep_dropped(std::vector<Attribute>& columns, const std::vector<Attribute>& before) {
  std::set<std::string> names;
  for (const Attribute& column : columns) names.insert(to_lower(column.name));
  for (Attribute column : before) {
    if (column.reach == Attribute::Reach::join_key || names.contains(to_lower(column.name)))
      continue;
    column.reach = Attribute::Reach::dropped;
    columns.push_back(std::move(column));
  }
}

// The frame's first columns are the terms. A generator runs once for all its columns, since it may
// be random or costly.
Frame nested_over(Frame frame, std::span<const Term> terms, std::string_view tail = "") {
  std::vector<std::pair<std::size_t, std::size_t>> fields;  // Each with the column of its row.
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (!is_generator(terms[i]) || terms[i].field.empty()) continue;
    const auto row = std::ranges::find(terms, terms[i].sql, &Term::sql) - terms.begin();
    if (fields.emplace_back(i, row).second != i) frame.columns[i].sql = "NULL";
  }
  const Frame rows = frame.nested("", tail);
  frame = rows;
  for (const auto& [i, row] : fields) {
    frame.columns[i].sql =
        fmt::format("struct_extract({}, {})", rows.columns[row].sql, quote_text(terms[i].field));
  }
  return frame;
}

DataFrame projected(Frame frame, std::vector<Term> terms) {
  if (terms.empty()) refuse_use("a DataFrame needs at least one column");
  if (std::ranges::any_of(terms, [](const Term& term) { return term.variables > 0; }))
    refuse_use("a lambda can only be an argument of call_function");
  const Binder binder(frame);
  try {
    check_row_wise(binder, terms);
  } catch (const Error&) {
    // Either some are aggregates, or a term is wrong by itself and fails here again.
    return wrap(aggregated(std::move(frame), std::move(terms), 0));
  }
  make_room(frame, terms);
  std::vector<Attribute> columns = attributes_of(frame, terms);
  keep_dropped(columns, frame.columns);
  frame.columns = std::move(columns);
  return wrap(std::ranges::any_of(terms, is_generator) ? nested_over(frame, terms) : frame);
}

}  // namespace

void check_row_wise(const Binder& binder, std::vector<Term> terms) {
  std::erase_if(terms, [&](const Term& term) { return binder.passed_column(term).has_value(); });
  if (terms.empty()) return;
  terms.push_back({"faro_row"});
  binder.probe(terms);
}

void make_room(Frame& frame, std::span<const Term> terms) {
  const Binder binder(frame);
  // An explode would compute a random column anew for each of its rows.
  const bool multiplies = std::ranges::any_of(terms, is_generator) &&
                          std::ranges::any_of(frame.columns, &Attribute::pinned);
  std::set<std::size_t> passed;
  const auto fits = [&](const Term& term) {
    const std::optional<std::size_t> column = binder.passed_column(term);
    return (column && passed.insert(*column).second) || binder.can_inline(term.sql);
  };
  if (multiplies || !std::ranges::all_of(terms, fits)) frame = frame.nested();
}

std::vector<Attribute> attributes_of(const Frame& frame, std::span<const Term> terms) {
  const Binder binder(frame);
  std::vector<Attribute> columns;
  for (const Term& term : terms) {
    if (const std::optional<std::size_t> column = binder.passed_column(term)) {
      columns.emplace_back(frame.columns[*column]).reach = Attribute::Reach::visible;
    } else {
      columns.push_back({.name = term.name,
                         .type = term.type,
                         .sql = binder.inlined(term.sql),
                         .pinned = term.once || may_have_window(term)});
    }
  }
  return columns;
}

Frame aggregated(Frame frame, std::vector<Term> terms, std::size_t keys,
                 std::string_view grouping) {
  if (terms.empty()) refuse_use("agg needs at least one column");
  std::vector<std::string> positions;
  for (std::size_t i = 1; i <= keys; ++i) positions.push_back(std::to_string(i));
  const std::string clause =
      keys > 0 && grouping.empty()
          ? " GROUP BY " + faro::join(positions)
          : fmt::format(" GROUP BY {}({})", keys > 0 ? grouping : "", faro::join(positions));
  Binder(frame).probe(terms, clause);
  // Only over plain names does the query group as the probe did.
  if (std::ranges::any_of(frame.columns, [](const Attribute& column) {
        return !column.sql.starts_with("faro_") || column.sql.ends_with(')');
      }))
    frame = frame.nested();
  frame.columns = attributes_of(frame, terms);
  return nested_over(std::move(frame), terms, clause);
}

Frame only_visible(Frame frame) {
  frame.columns = frame.visible();
  return frame;
}

Term bind_condition(const Binder& binder, const Column& condition) {
  Term term = dialect::condition(binder.bind(condition));
  try {
    binder.probe(std::vector{Term{"1"}}, "WHERE " + term.sql);
  } catch (const Error&) {
    if (!may_have_window(term)) throw;
    refuse_use(
        fmt::format("the condition {} has a window; make that a column first, with with_column",
                    quote(term.name)));
  }
  return term;
}

Column DataFrame::operator[](const std::string& name) const {
  const Frame frame = frame_of(*this);
  std::vector<std::pair<Attribute, Term>> found;
  for (Term& term : Binder(frame).named(name)) {
    // A field's term has its column's mark, and no other.
    const std::size_t index = std::stoul(term.sql.substr(term.sql.find('\0') + 1));
    found.emplace_back(frame.columns[index], std::move(term));
  }
  return make_column({[found, id = slot_->id](const Binder& binder, const std::string&) {
    std::vector<Term> terms;
    for (auto [column, term] : found) {
      const Term now = binder.same_as(column, id);
      const bool is_field = !term.sql.starts_with('\0');
      const std::size_t start = term.sql.find('\0');
      term.sql.replace(start, term.sql.rfind('\0') + 1 - start, now.sql);
      terms.push_back(is_field ? term : now);
    }
    return terms;
  }});
}

DataFrame DataFrame::select_list(const ColumnList& columns) const {
  Frame frame = frame_of(*this);
  const Binder binder(frame);
  std::vector<Term> terms;
  int generators = 0;
  for (const Column& column : columns) {
    for (Term& term : binder.bind_all({&column, 1})) terms.push_back(std::move(term));
    // DuckDB would zip them.
    if (!terms.empty() && is_generator(terms.back()) && ++generators > 1)
      refuse_use("a select can have only one explode; add the next with another select");
  }
  return projected(frame, std::move(terms));
}

DataFrame DataFrame::with_column(const std::string& name, const Column& column) const {
  Frame frame = frame_of(*this);
  const Binder binder(frame);
  const Column named = column.alias(name);
  const Term added = binder.bind_all({&named, 1}).at(0);
  const std::vector<std::size_t> replaced = binder.matches(name);
  std::vector<Term> terms = binder.star({});
  for (Term& term : terms) {
    if (std::ranges::count(replaced, binder.passed_column(term)) > 0) term = added;
  }
  if (replaced.empty()) terms.push_back(added);
  return projected(frame, std::move(terms));
}

DataFrame DataFrame::with_column_renamed(const std::string& name,
                                         const std::string& new_name) const {
  quote_name(new_name);
  Frame frame = frame_of(*this);
  const Binder binder(frame);
  std::vector<std::size_t> found = binder.matches(name);
  if (found.empty()) found = {binder.index_of(name)};
  for (const std::size_t i : found) {
    Attribute& column = frame.columns[i];
    column = {.name = new_name, .type = column.type, .sql = column.sql, .pinned = column.pinned};
  }
  return wrap(std::move(frame));
}

DataFrame DataFrame::drop_list(const ColumnList& columns) const {
  Frame frame = frame_of(*this);
  const Binder binder(frame);
  std::vector<std::size_t> dropped;
  for (const Column& column : columns) {
    // As in Spark, a name drops all columns that have it.
    const std::vector<std::size_t> named = binder.matches(column.formula().name);
    dropped.insert(dropped.end(), named.begin(), named.end());
    if (!named.empty()) continue;
    for (const Term& term : binder.bind_all({&column, 1})) {
      const std::optional<std::size_t> index = binder.passed_column(term);
      if (!index) refuse_use(fmt::format("cannot drop {}, which is no column", quote(term.name)));
      dropped.push_back(*index);
    }
  }
  for (const std::size_t i : dropped) frame.columns[i].reach = Attribute::Reach::dropped;
  if (frame.visible().empty()) refuse_use("a DataFrame needs at least one column");
  return wrap(std::move(frame));
}

DataFrame DataFrame::to_df(const Texts& names) const {
  Frame frame = only_visible(frame_of(*this));
  if (names.size() != frame.columns.size())
    refuse_use(
        fmt::format("to_df got {} names for the columns {}", names.size(), faro::join(columns())));
  for (std::size_t i = 0; i < names.size(); ++i) {
    quote_name(names[i]);
    Attribute& column = frame.columns[i];
    column = {.name = names[i], .type = column.type, .sql = column.sql, .pinned = column.pinned};
  }
  return wrap(std::move(frame));
}

DataFrame DataFrame::alias(const std::string& name) const {
  Frame frame = only_visible(frame_of(*this));
  for (Attribute& column : frame.columns) column.alias = name;
  return wrap(std::move(frame));
}

DataFrame DataFrame::fill_na(const Operand& value, const Texts& names) const {
  const Frame frame = only_visible(frame_of(*this));
  const Binder binder(frame);
  std::vector<Term> terms = binder.star({});
  for (const std::string& name : names) {
    const std::size_t i = binder.index_of(name);
    Term known = binder.column(i);
    if (dialect::is_real(known.type))
      known = dialect::call_function("nanvl",
                                     {known, dialect::cast(dialect::null_literal(), known.type)});
    terms[i] =
        dialect::call_function("coalesce", {known, dialect::cast(binder.bind(value), known.type)});
    terms[i].name = frame.columns[i].name;
  }
  return projected(frame, std::move(terms));
}

}  // namespace faro::sql
