// The operators on one DataFrame's columns and rows.

#include "frame/projection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

// It also fails for an aggregate, since it asks for a column beside the terms.
void find_types(const Binder& binder, std::vector<Term>& terms) {
  std::vector<Term> asked;
  std::ranges::copy_if(terms, std::back_inserter(asked),
                       [](const Term& term) { return !term.column; });
  if (asked.empty()) return;
  asked.push_back({"faro_row"});
  const Columns found = binder.probe(asked);
  auto type = found.types.begin();
  for (Term& term : terms) {
    if (!term.column) term.type = data_type_of(*type++);
  }
}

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

DataFrame projected(Frame frame, std::vector<Term> terms) {
  if (terms.empty()) refuse_use("a DataFrame needs at least one column");
  const Binder binder(*frame.session, frame.columns);
  try {
    find_types(binder, terms);
  } catch (const Error&) {
    // Either a term is wrong by itself, or some are aggregates.
    for (Term& term : terms) binder.type_of(term);
    return wrap(aggregated(std::move(frame), std::move(terms), 0));
  }
  make_room(frame, terms);
  std::vector<Attribute> columns = attributes_of(frame, terms);
  keep_dropped(columns, frame.columns);
  frame.columns = std::move(columns);
  return wrap(std::ranges::any_of(terms, &Term::generator) ? frame.nested() : frame);
}

DataFrame cut(const DataFrame& rows, std::string_view clause, std::int64_t count) {
  if (count < 0) refuse_use(fmt::format("the {} cannot be {}", to_lower(clause), count));
  return wrap(frame_of(rows).nested("", fmt::format(" {} {}", clause, count)));
}

}  // namespace

void make_room(Frame& frame, std::span<const Term> terms) {
  const Binder binder(*frame.session, frame.columns);
  // An explode would compute a random column anew for each of its rows.
  const bool multiplies = std::ranges::any_of(terms, &Term::generator) &&
                          std::ranges::any_of(frame.columns, &Attribute::pinned);
  std::set<std::size_t> passed;
  const auto fits = [&](const Term& term) {
    return (term.column && passed.insert(*term.column).second) || binder.can_inline(term.sql);
  };
  if (multiplies || !std::ranges::all_of(terms, fits)) frame = frame.nested();
}

std::vector<Attribute> attributes_of(const Frame& frame, std::span<const Term> terms) {
  const Binder binder(*frame.session, frame.columns);
  std::vector<Attribute> columns;
  for (const Term& term : terms) {
    if (term.column) {
      columns.emplace_back(frame.columns[*term.column]).reach = Attribute::Reach::visible;
      columns.back().name = term.name;
    } else {
      columns.push_back({.name = term.name,
                         .type = term.type.value(),
                         .sql = binder.inlined(term.sql),
                         .pinned = term.once || term.windowed});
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
  const Columns found = Binder(*frame.session, frame.columns).probe(terms, clause);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i].type = data_type_of(found.types[i]);
  // Only over plain names does the query group as the probe did.
  if (std::ranges::any_of(frame.columns,
                          [](const Attribute& column) { return !column.sql.starts_with("faro_"); }))
    frame = frame.nested();
  frame.columns = attributes_of(frame, terms);
  return frame.nested("", clause);
}

Frame only_visible(Frame frame) {
  frame.columns = frame.visible();
  return frame;
}

Term bind_condition(const Binder& binder, const Column& condition) {
  Term term = binder.bind(condition);
  const DataType& type = binder.type_of(term);
  if (type.kind != DataType::Kind::boolean && type.kind != DataType::Kind::null)
    refuse_use(fmt::format("the condition {} is {}, not BOOLEAN", quote(term.name), type.text()));
  if (term.windowed)
    refuse_use(
        fmt::format("the condition {} has a window; make that a column first, with with_column",
                    quote(term.name)));
  binder.probe(std::vector{Term{"1"}}, "WHERE " + term.sql);
  return term;
}

Column DataFrame::operator[](const std::string& name) const {
  const Frame frame = frame_of(*this);
  std::vector<std::pair<Attribute, Term>> found;
  for (Term& term : Binder(*frame.session, frame.columns).named(name)) {
    // A field's term has its column's mark, and no other.
    const std::size_t index = std::stoul(term.sql.substr(term.sql.find('\0') + 1));
    found.emplace_back(frame.columns[index], std::move(term));
  }
  return make_column({[found, id = slot_->id](const Binder& binder, const std::string&) {
    std::vector<Term> terms;
    for (auto [column, term] : found) {
      const Term now = binder.same_as(column, id);
      const std::size_t start = term.sql.find('\0');
      term.sql.replace(start, term.sql.rfind('\0') + 1 - start, now.sql);
      if (!term.column) term.type.reset();
      terms.push_back(term.column ? now : term);
    }
    return terms;
  }});
}

DataFrame DataFrame::select_list(const ColumnList& columns) const {
  const Frame frame = frame_of(*this);
  const Binder binder(*frame.session, frame.columns);
  std::vector<Term> terms;
  int generators = 0;
  for (const Column& column : columns) {
    for (Term& term : binder.bind_all({&column, 1})) terms.push_back(std::move(term));
    // DuckDB would zip them.
    if (!terms.empty() && terms.back().generator && ++generators > 1)
      refuse_use("a select can have only one explode; add the next with another select");
  }
  return projected(frame, std::move(terms));
}

DataFrame DataFrame::with_column(const std::string& name, const Column& column) const {
  const Frame frame = frame_of(*this);
  const Binder binder(*frame.session, frame.columns);
  const Column named = column.alias(name);
  const Term added = binder.bind_all({&named, 1}).at(0);
  const std::vector<std::size_t> replaced = binder.matches(name);
  std::vector<Term> terms = binder.star({});
  for (Term& term : terms) {
    if (std::ranges::count(replaced, term.column) > 0) term = added;
  }
  if (replaced.empty()) terms.push_back(added);
  return projected(frame, std::move(terms));
}

DataFrame DataFrame::with_column_renamed(const std::string& name,
                                         const std::string& new_name) const {
  quote_name(new_name);
  Frame frame = frame_of(*this);
  const Binder binder(*frame.session, frame.columns);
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
  const Binder binder(*frame.session, frame.columns);
  std::vector<std::size_t> dropped;
  for (const Column& column : columns) {
    // As in Spark, a name drops all columns that have it.
    const std::vector<std::size_t> named = binder.matches(column.formula().name);
    dropped.insert(dropped.end(), named.begin(), named.end());
    if (!named.empty()) continue;
    for (const Term& term : binder.bind_all({&column, 1})) {
      if (!term.column)
        refuse_use(fmt::format("cannot drop {}, which is no column", quote(term.name)));
      dropped.push_back(*term.column);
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
  const Binder binder(*frame.session, frame.columns);
  std::vector<Term> terms = binder.star({});
  for (const std::string& name : names) {
    const std::size_t i = binder.index_of(name);
    const DataType& type = frame.columns[i].type;
    const bool is_real =
        type.kind == DataType::Kind::float32 || type.kind == DataType::Kind::float64;
    terms[i] = fill(is_real ? "coalesce(nullif($0, 'NaN'), $1)" : "coalesce($0, $1)",
                    std::vector{binder.column(i), cast_term(binder, binder.bind(value), type)});
    terms[i].name = frame.columns[i].name;
  }
  return projected(frame, std::move(terms));
}

DataFrame DataFrame::filter(const Column& condition) const {
  Frame frame = frame_of(*this);
  const Term term = bind_condition(Binder(*frame.session, frame.columns, true), condition);
  // A window must see the rows that the filter removes.
  if (std::ranges::any_of(frame.columns, &Attribute::pinned)) frame = frame.nested();
  make_room(frame, {&term, 1});
  if (!frame.where.empty()) frame.where += " AND ";
  frame.where += Binder(*frame.session, frame.columns).inlined(term.sql);
  return wrap(std::move(frame));
}

DataFrame DataFrame::drop_na(const Texts& names) const {
  return filter(
      function("drop_na", names.empty() ? ColumnList("*") : ColumnList(names), [](Call& call) {
        std::string pattern = "(true";
        for (std::size_t i = 0; i < call.terms.size(); ++i) {
          const bool is_real =
              call.kind(i) == DataType::Kind::float32 || call.kind(i) == DataType::Kind::float64;
          pattern += is_real ? fmt::format(" AND NOT isnan(${})", i)
                             : fmt::format(" AND ${} IS NOT NULL", i);
        }
        return pattern + ")";
      }));
}

DataFrame DataFrame::distinct() const {
  return wrap(only_visible(frame_of(*this)).nested("DISTINCT "));
}

DataFrame DataFrame::drop_duplicates(const Texts& names) const {
  const Frame frame = only_visible(frame_of(*this));
  const Binder binder(*frame.session, frame.columns);
  std::vector<std::string> positions;
  for (const std::string& name : names)
    positions.push_back(std::to_string(binder.index_of(name) + 1));
  return wrap(frame.nested(
      names.empty() ? "DISTINCT " : fmt::format("DISTINCT ON ({}) ", faro::join(positions))));
}

DataFrame DataFrame::order_by_list(const ColumnList& columns) const {
  Frame frame = frame_of(*this);
  std::vector<Term> terms = Binder(*frame.session, frame.columns, true).bind_all(columns);
  if (terms.empty() || std::ranges::any_of(terms, &Term::generator))
    refuse_use("order_by needs at least one column, and no explode");
  find_types(Binder(*frame.session, frame.columns), terms);
  if (std::ranges::any_of(frame.columns, &Attribute::pinned)) frame = frame.nested();
  make_room(frame, terms);
  // The keys are added as columns, since a constant in ORDER BY would mean a position.
  const std::size_t size = frame.columns.size();
  std::vector<std::string> keys;
  keys.reserve(terms.size());
  for (const Term& term : terms)
    keys.push_back(std::to_string(size + keys.size() + 1) +
                   (term.order.empty() ? " ASC NULLS FIRST" : term.order));
  std::ranges::move(attributes_of(frame, terms), std::back_inserter(frame.columns));
  frame = frame.nested("", " ORDER BY " + faro::join(keys));
  frame.columns.resize(size);
  return wrap(std::move(frame));
}

DataFrame DataFrame::limit(std::int64_t rows) const { return cut(*this, "LIMIT", rows); }
DataFrame DataFrame::offset(std::int64_t rows) const { return cut(*this, "OFFSET", rows); }

}  // namespace faro::sql
