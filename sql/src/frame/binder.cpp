#include "frame/binder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

using Reach = Attribute::Reach;

template <class Text>
std::string replace_marks(std::string_view sql, Text text_of) {
  std::string out;
  for (std::size_t start = 0; (start = sql.find('\0')) != std::string_view::npos;) {
    const std::size_t end = sql.find('\0', start + 1);
    out += sql.substr(0, start);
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

std::string stub_name(std::size_t column) { return fmt::format("faro_column_{}_", column); }

}  // namespace

void refuse_use(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

Term field_of(const Term& record, std::string_view name) {
  const DataType& type = record.type.value();
  if (type.kind != DataType::Kind::record)
    refuse_use(fmt::format("{} is {}, which has no field {}", quote(record.name), type.text(),
                           quote(name)));
  const auto field = std::ranges::find_if(
      type.children, [&](const Field& one) { return equal_ignoring_case(one.name, name); });
  if (field == type.children.end())
    refuse_use(
        fmt::format("{} has no field {}; it is {}", quote(record.name), quote(name), type.text()));
  Term term = fill("struct_extract($0, " + escaped(quote_text(field->name)) + ")", {&record, 1});
  term.name = name;
  term.type = field->type;
  return term;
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
  if (terms.size() != 1 || terms[0].generator)
    refuse_use("a star or an explode can only stand by itself in a select");
  return std::move(terms[0]);
}

Term Binder::column(std::size_t index) const {
  return {.sql = '\0' + std::to_string(index) + '\0',
          .name = columns_[index].name,
          .type = columns_[index].type,
          .column = index};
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
    for (const std::string& field : path.subspan(used)) term = field_of(term, field);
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
  if (record.type.value().kind != DataType::Kind::record) return {field_of(record, "*")};
  for (const Field& field : record.type.value().children)
    terms.push_back(field_of(record, field.name));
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

const DataType& Binder::type_of(Term& term) const {
  if (term.type) return *term.type;
  // Grouped by all that it names, the query is valid with aggregates and without.
  std::string keys = "GROUP BY faro_row";
  replace_marks(term.sql, [&](std::size_t i) {
    keys += ", " + column(i).sql;
    return "";
  });
  return term.type.emplace(data_type_of(probe({&term, 1}, keys).types.at(0)));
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
