#include "frame/binder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "frame/formula.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql {
namespace {

using Reach = Attribute::Reach;

// A mark without a number.
constexpr std::string_view kGeneratorMark("\0\0", 2);

template <class Text>
std::string replace_marks(std::string_view sql, Text text_of) {
  std::string out;
  for (std::size_t start = 0; (start = sql.find('\0')) != std::string_view::npos;) {
    const std::size_t end = sql.find('\0', start + 1);
    out += sql.substr(0, start);
    if (end > start + 1)
      out += text_of(std::stoul(std::string(sql.substr(start + 1, end - start - 1))));
    sql.remove_prefix(end + 1);
  }
  return out += sql;
}

// Inside backticks, two stand for one.
std::vector<std::string> path_of(std::string_view name) {
  std::vector<std::string> path(1);
  bool quoted = false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (quoted && name.substr(i).starts_with("``")) {
      path.back() += name[i++];
    } else if (name[i] == '`') {
      quoted = !quoted;
    } else if (name[i] == '.' && !quoted) {
      path.emplace_back();
    } else {
      path.back() += name[i];
    }
  }
  return quoted ? std::vector{std::string(name)} : path;
}

std::string listed_names(std::vector<std::string> names) {
  constexpr std::size_t kMost = 100;
  if (names.size() > kMost) {
    names[kMost] = fmt::format("and {} more", names.size() - kMost);
    names.resize(kMost + 1);
  }
  return join(names);
}

std::string full_name(const Attribute& column) {
  return quote_if_needed(column.alias.empty() ? column.name : column.alias + "." + column.name);
}

Term named_field(const Term& whole, const std::string& name) {
  Term term = dialect::field_of(whole, name);
  term.name = name;
  return term;
}

std::string stub_name(std::size_t column) { return fmt::format("faro_column_{}_", column); }

}  // namespace

void refuse_use(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

Term as_generator(Term term) {
  term.sql.insert(0, kGeneratorMark);
  return term;
}

bool is_generator(const Term& term) { return term.sql.starts_with(kGeneratorMark); }

bool may_have_window(const Term& term) { return term.sql.find(" OVER ") != std::string::npos; }

std::string direction_of(const dialect::SortKey& key) {
  return fmt::format(" {} NULLS {}", key.descending ? "DESC" : "ASC",
                     key.nulls_first ? "FIRST" : "LAST");
}

void Binder::keep(const std::vector<std::shared_ptr<Table>>& tables) const {
  if (tables.empty()) return;
  if (tables_ == nullptr)
    refuse_use("a subquery cannot stand here; make it a column first, with with_column");
  tables_->insert(tables_->end(), tables.begin(), tables.end());
}

std::vector<Term> Binder::bind_all(std::span<const Column> columns) const {
  std::vector<Term> terms;
  for (const Column& one : columns) {
    for (Term& term : one.formula().bind(*this, "")) terms.push_back(std::move(term));
  }
  return terms;
}

Term Binder::bind(const Column& column) const {
  std::vector<Term> terms = bind_all({&column, 1});
  if (terms.size() != 1 || is_generator(terms[0]))
    refuse_use("a star or an explode can only stand by itself in a select");
  return std::move(terms[0]);
}

std::vector<dialect::SortKey> Binder::bind_keys(std::span<const Column> columns) const {
  std::vector<dialect::SortKey> keys;
  for (const Column& one : columns) {
    for (const Term& term : bind_all({&one, 1})) {
      if (is_generator(term) || !dialect::is_ordered(term.type))
        refuse_use(
            fmt::format("cannot order by {}, which is an explode or has a map", quote(term.name)));
      keys.push_back(
          {dialect::order_key(term), one.formula().descending, one.formula().nulls_first});
    }
  }
  return keys;
}

Term Binder::column(std::size_t index) const {
  return {.sql = '\0' + std::to_string(index) + '\0',
          .type = columns_[index].type,
          .name = columns_[index].name,
          .field = columns_[index].name};
}

std::optional<std::size_t> Binder::passed_column(const Term& term) const {
  if (!term.sql.starts_with('\0') || is_generator(term)) return {};
  const std::size_t index = std::stoul(term.sql.substr(1));
  if (term.sql != column(index).sql || term.name != columns_[index].name) return {};
  return index;
}

std::vector<std::size_t> Binder::find(std::string_view alias, std::string_view name,
                                      Reach reach) const {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Attribute& one = columns_[i];
    if (one.reach != reach || !equal_ignoring_case(one.name, name)) continue;
    if (alias.empty() || equal_ignoring_case(one.alias, alias))
      (one.name == name ? exact : alike).push_back(i);
  }
  return exact.empty() ? alike : exact;
}

std::vector<std::size_t> Binder::matches(std::string_view name) const {
  return find("", name, Reach::visible);
}

std::size_t Binder::only(const std::vector<std::size_t>& found, std::string_view name) const {
  if (found.size() == 1) return found[0];
  std::vector<std::string> names;
  for (const Attribute& one : columns_) {
    if (one.visible()) names.push_back(full_name(one));
  }
  if (found.empty())
    refuse_use(
        fmt::format("there is no column {}; there are {}", quote(name), listed_names(names)));
  refuse_use(
      fmt::format("the column {} is ambiguous among {}; give the DataFrames aliases, and write "
                  "\"alias.column\"",
                  quote(name), listed_names(names)));
}

std::size_t Binder::index_of(std::string_view name) const { return only(matches(name), name); }

std::vector<Term> Binder::named(const std::string& name) const {
  std::vector<std::size_t> found = matches(name);
  if (found.empty() && finds_dropped_) found = find("", name, Reach::dropped);
  if (!found.empty()) return {column(only(found, name))};
  const std::vector<std::string> path = path_of(name);
  if (name == "*" || name.ends_with(".*")) return star(std::span(path).first(path.size() - 1));
  return {at_path(path)};
}

Term Binder::at_path(std::span<const std::string> path) const {
  for (const Reach reach : {Reach::visible, Reach::join_key, Reach::dropped}) {
    if (reach == Reach::dropped && !finds_dropped_) break;
    std::vector<std::size_t> found;
    if (path.size() > 1 && !path[0].empty()) found = find(path[0], path[1], reach);
    const std::size_t used = found.empty() ? 1 : 2;
    if (found.empty() && reach != Reach::join_key) found = find("", path[0], reach);
    if (found.empty()) continue;
    Term term = column(only(found, join(path.first(used), ".")));
    for (const std::string& field : path.subspan(used)) term = named_field(term, field);
    return term;
  }
  return column(only({}, join(path, ".")));
}

std::vector<Term> Binder::star(std::span<const std::string> path) const {
  std::vector<Term> terms;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Attribute& one = columns_[i];
    const bool aliased = path.size() == 1 && !one.alias.empty() && one.reach != Reach::dropped &&
                         equal_ignoring_case(one.alias, path[0]);
    if (path.empty() ? one.visible() : aliased) terms.push_back(column(i));
  }
  if (path.empty() || !terms.empty()) return terms;
  const Term record = at_path(path);
  if (record.type.kind != DataType::Kind::record)
    refuse_use(
        fmt::format("{} is {}, which has no fields", quote(record.name), record.type.text()));
  for (const Field& field : record.type.children) terms.push_back(named_field(record, field.name));
  return terms;
}

Term Binder::same_as(const Attribute& wanted, std::uint64_t frame) const {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].id == wanted.id && (columns_[i].reach != Reach::dropped || finds_dropped_))
      found.push_back(i);
  }
  if (found.empty() && !matches(wanted.name).empty())
    refuse_use(fmt::format(
        "the column {} is another DataFrame's, or has been replaced; col({}) is this one's",
        quote(wanted.name), quote(wanted.name)));
  // Both sides of a join may stem from one DataFrame.
  const auto prefer = [&](auto is_better) {
    if (std::ranges::any_of(found, is_better)) std::erase_if(found, std::not_fn(is_better));
  };
  prefer([&](std::size_t i) { return std::ranges::count(columns_[i].sides, frame) > 0; });
  prefer([&](std::size_t i) { return columns_[i].visible(); });
  const auto is_copy = [&](std::size_t i) {
    return columns_[i].sides == columns_[found[0]].sides &&
           columns_[i].sql == columns_[found[0]].sql;
  };
  if (found.size() > 1 && std::ranges::all_of(found, is_copy)) found = {found[0]};
  return column(only(found, wanted.name));
}

DataType Binder::type_of(const std::string& sql) const {
  // Grouped by all that it names, the query is valid with aggregates and without.
  std::string keys = "GROUP BY faro_row";
  replace_marks(sql, [&](std::size_t i) {
    keys += ", " + column(i).sql;
    return "";
  });
  return data_type_of(probe(std::vector{Term{sql}}, keys).types.at(0));
}

Columns Binder::probe(std::span<const Term> items, std::string_view tail) const {
  std::set<std::size_t> used;
  const auto over_stub = [&](std::string_view sql) {
    return replace_marks(sql, [&](std::size_t i) { return stub_name(*used.insert(i).first); });
  };
  std::vector<std::string> list;
  for (const Term& item : items) list.push_back(over_stub(item.sql));
  const std::string end = over_stub(tail);
  std::string stub = "0 AS faro_row";
  for (const std::size_t i : used)
    stub += fmt::format(", NULL::{} AS {}", type_sql(columns_[i].type), stub_name(i));
  try {
    Columns found = session_->describe(
        {fmt::format("SELECT {} FROM (SELECT {} WHERE false) {}", join(list), stub, end), {}});
    if (found.size() != items.size()) refuse_use("an expression must give one column");
    return found;
  } catch (const Error& error) {
    std::string message = error.what();
    message.erase(std::min(message.find(" Candidate functions:"), message.size()));
    for (const std::size_t i : used) {
      const std::string name = quote_if_needed(columns_[i].name);
      for (std::size_t at = 0; (at = message.find(stub_name(i), at)) != std::string::npos;
           at += name.size())
        message.replace(at, stub_name(i).size(), name);
    }
    throw Error(error.code(), message);
  }
}

std::string Binder::inlined(std::string_view sql) const {
  return replace_marks(sql, [&](std::size_t i) { return columns_[i].sql; });
}

bool Binder::can_inline(std::string_view sql) const {
  // More than this could double with each projection.
  constexpr std::size_t kMostCopied = 1000;
  bool pinned = false;
  std::size_t copied = 0;
  replace_marks(sql, [&](std::size_t i) {
    pinned = pinned || columns_[i].pinned;
    if (columns_[i].sql.ends_with(')')) copied += columns_[i].sql.size();
    return "";
  });
  return !pinned && copied <= kMostCopied;
}

}  // namespace faro::sql
