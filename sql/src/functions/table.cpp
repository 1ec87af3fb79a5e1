#include "functions/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/parameters.h"

namespace faro::sql::dialect {
namespace {

struct Overloads {
  Role role = Role::scalar;
  std::vector<const Function*> rows;
};

const Overloads* overloads_of(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Overloads> all;
    for (const Group* group : function_groups()) {
      for (const Function& row : group->rows) {
        for (const std::string_view word : words_of(row.names)) {
          all[word].role = group->role;
          all[word].rows.push_back(&row);
        }
      }
    }
    return all;
  }();
  const auto found = kByName.find(name);
  return found != kByName.end() ? &found->second : nullptr;
}

const Function& choose_row(const Call& call, const Overloads& overloads) {
  enum class Casts : std::uint8_t { none, after_the_first, all };
  for (const Casts casts : {Casts::none, Casts::after_the_first, Casts::all}) {
    for (const Function* row : overloads.rows) {
      const std::vector<Parameter> parameters = parse_parameters(row->parameters);
      if (fit(call.arguments, parameters, casts != Casts::none) &&
          (casts != Casts::after_the_first ||
           fits(call.arguments.at(0).type, parameters.at(0), false)))
        return *row;
    }
  }
  std::vector<std::string> given;
  given.reserve(call.arguments.size());
  for (const Term& term : call.arguments) given.push_back(term.body ? "lambda" : term.type.text());
  std::vector<std::string> wanted;
  for (const Function* row : overloads.rows) {
    std::vector<std::string> words;
    for (const Parameter& parameter : parse_parameters(row->parameters)) {
      const std::string_view kind = parameter.kind;
      words.push_back(parameter.repeats    ? fmt::format("{}...", kind)
                      : parameter.optional ? fmt::format("[{}]", kind)
                                           : std::string(kind));
    }
    wanted.push_back("(" + join(words) + ")");
  }
  refuse(fmt::format("[DATATYPE_MISMATCH] {} cannot take ({}); it takes {}", call.name, join(given),
                     join(wanted, " or ")));
}

void check_clauses(const Call& call, const Function& row, Role role) {
  const auto check = [&](bool has, bool takes, std::string_view clause) {
    if (has && !takes) refuse(fmt::format("{} cannot have {}", call.name, clause));
  };
  check(call.distinct,
        (row.clauses & kTakesDistinct) != 0 || row.pattern.find("$d") != std::string_view::npos,
        "DISTINCT");
  check(call.ignore_nulls.value_or(false), (row.clauses & kTakesIgnoreNulls) != 0, "IGNORE NULLS");
  check(!call.within_group.empty(), (row.clauses & kTakesWithinGroup) != 0, "WITHIN GROUP");
  check(call.filter.has_value(), role == Role::aggregate, "a FILTER");
  check(!call.over.empty(), role == Role::aggregate || role == Role::window, "an OVER clause");
  if (role == Role::window && call.over.empty())
    refuse(fmt::format("[WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE] {} needs an OVER clause", call.name));
}

DataType result_type(const Function& row, const Call& call) {
  if (row.result.starts_with('$')) return call.arguments.at(row.result.at(1) - '0').type;
  return named_type(row.result);
}

}  // namespace

std::optional<Role> role_of(std::string_view name) {
  const Overloads* overloads = overloads_of(name);
  return overloads != nullptr ? std::optional(overloads->role) : std::nullopt;
}

Term translate_call(Call call) {
  const Overloads* overloads = overloads_of(call.name);
  if (overloads == nullptr)
    refuse(fmt::format("[UNRESOLVED_ROUTINE] faro has no function {}", quote_if_needed(call.name)));
  const Function& row = choose_row(call, *overloads);
  check_clauses(call, row, overloads->role);
  bind_arguments(call, parse_parameters(row.parameters));
  // A row's `build` may change the call.
  std::string name = fill_label(row.label, call);
  const bool constant =
      overloads->role == Role::scalar && std::ranges::all_of(call.arguments, &Term::constant);
  const bool once = std::ranges::any_of(call.arguments, &Term::once);
  const bool has_constant = std::ranges::any_of(call.arguments, &Term::constant);
  const bool takes_nested = std::ranges::any_of(call.arguments, is_nested, &Term::type);
  std::vector<std::string> names;
  names.reserve(call.arguments.size());
  for (const Term& argument : call.arguments) names.push_back(argument.name);

  Term term =
      row.build != nullptr ? row.build(call) : fill_as(row.pattern, call, result_type(row, call));
  // DuckDB drops the type of a call if a constant in it turns out to be NULL.
  if (has_constant && (takes_nested || is_nested(term.type)) && term.type.kind != Kind::null)
    term.sql = fmt::format("CAST({} AS {})", term.sql, type_sql(term.type));
  if (term.name.empty() || std::ranges::count(names, term.name) > 0) term.name = std::move(name);
  // Such as schema_of_json give a string that other functions need to know.
  if (term.literal && term.sql != string_literal(*term.literal).sql) term.literal.reset();
  term.field.clear();
  term.once = term.once || once;
  term.constant = constant && !term.once;
  return term;
}

Term call_function(std::string name, std::vector<Term> arguments) {
  Term term = translate_call({std::move(name), std::move(arguments)});
  term.name.clear();
  return term;
}

void refuse_argument(const Call& call, std::size_t index, std::string_view wanted) {
  const Term& argument = call.arguments.at(index);
  refuse(fmt::format("[DATATYPE_MISMATCH] {} needs {} as argument {}, but has the {} {}", call.name,
                     wanted, index + 1, argument.type.text(), quote(argument.name, 60)));
}

void refuse_call(const Call& call, std::string_view use) {
  refuse(fmt::format("faro does not support {} {}", call.name, use));
}

std::int64_t integer_of(const Term& literal) { return std::stoll(literal.literal.value()); }

}  // namespace faro::sql::dialect
