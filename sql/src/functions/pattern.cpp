#include "functions/pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/text/utf8.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

using TextOfTerm = std::function<std::string_view(std::size_t index)>;

std::string sign_text(char sign, const Call* call) {
  if (sign == '$') return "$";
  if (sign == 'z') return "current_setting('TimeZone')";
  if (call == nullptr) return "";
  if (sign == 'f') return call->name;
  if (sign == 'F') {
    std::string name = call->name;
    std::ranges::transform(name, name.begin(), ascii_upper);
    return name;
  }
  if (sign == 'd') return call->distinct ? "DISTINCT " : "";
  return (call->filter ? " FILTER (WHERE " + call->filter->sql + ")" : "") + call->over;
}

std::string expand(std::string_view pattern, std::size_t count, const Call* call,
                   const TextOfTerm& text_of) {
  std::string out;
  for (std::size_t at = 0; (at = pattern.find('$')) != std::string_view::npos;) {
    out += pattern.substr(0, at);
    pattern.remove_prefix(at + 1);
    std::size_t index = 0;
    const char* end = std::from_chars(pattern.begin(), pattern.end(), index).ptr;
    const bool numbered = end != pattern.begin();
    pattern = {end, pattern.end()};
    if (pattern.starts_with('*')) {
      for (std::size_t i = index; i < count; ++i) (out += i > index ? ", " : "") += text_of(i);
      pattern.remove_prefix(1);
    } else if (numbered) {
      out += text_of(index);
    } else {
      out += sign_text(pattern.at(0), call);
      pattern.remove_prefix(1);
    }
  }
  return out += pattern;
}

bool is_heavy(const Term& term) { return term.once || term.sql.size() > kLongestRepeated; }

Term made_of(std::string sql, std::span<const Term> terms, DataType type) {
  return {.sql = std::move(sql),
          .type = std::move(type),
          .constant = std::ranges::all_of(terms, &Term::constant),
          .once = std::ranges::any_of(terms, &Term::once)};
}

Term fill_terms(std::string_view pattern, std::span<const Term> terms, const Call* call,
                const DataType& type) {
  std::vector<int> uses(terms.size());
  bool repeats = false;
  const auto plainly = [&](std::span<const Term> parts) {
    return made_of(expand(pattern, parts.size(), call,
                          [&](std::size_t i) -> std::string_view {
                            if (++uses.at(i) > 1 && is_heavy(parts[i])) repeats = true;
                            return parts[i].sql;
                          }),
                   parts, type);
  };
  Term filled = plainly(terms);
  // An aggregate cannot stand in a lambda.
  if (!repeats || pattern.find("$w") != std::string_view::npos) return filled;
  return with_variables(terms, plainly);
}

}  // namespace

std::string escaped(std::string_view sql) {
  std::string out;
  for (const char c : sql) out.append(c == '$' ? 2 : 1, c);
  return out;
}

Term with_variables(std::span<const Term> terms,
                    const std::function<Term(std::span<const Term>)>& body) {
  if (std::ranges::none_of(terms, is_heavy)) return body(terms);
  // The name is that of no variable around it, which a term of the body may still mean.
  std::string values;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].body || (terms[i].literal && !is_heavy(terms[i]))) continue;
    values += fmt::format("{}v{} := {}", values.empty() ? "" : ", ", i, terms[i].sql);
  }
  const std::string holder = fmt::format("faro_let_{}", values.size());
  std::vector<Term> variables(terms.begin(), terms.end());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].body || (terms[i].literal && !is_heavy(terms[i]))) continue;
    variables[i].sql = fmt::format("struct_extract({}, 'v{}')", holder, i);
    variables[i].once = false;
  }
  Term term = body(variables);
  term.sql = fmt::format("list_extract(list_transform([struct_pack({})], lambda {}: {}), 1)",
                         values, holder, term.sql);
  term.once = term.once || std::ranges::any_of(terms, &Term::once);
  term.literal.reset();
  return term;
}

Term fill(std::string_view pattern, std::span<const Term> terms, DataType type) {
  Term term = fill_terms(pattern, terms, nullptr, type);
  term.type = std::move(type);
  return term;
}

Term fill(std::string_view pattern, std::initializer_list<Term> terms, DataType type) {
  return fill(pattern, std::span(terms.begin(), terms.size()), std::move(type));
}

Term fill(std::string_view pattern, const Call& call, DataType type) {
  Term term = fill_terms(pattern, call.arguments, &call, type);
  term.type = std::move(type);
  return term;
}

Term fill_as(std::string_view pattern, const Call& call, DataType type) {
  Term term = fill(pattern, call, std::move(type));
  if (!is_nested(term.type) && term.type.kind != Kind::boolean && term.type.kind != Kind::null)
    term.sql = fmt::format("CAST({} AS {})", term.sql, type_sql(term.type));
  return term;
}

std::string fill_label(std::string_view label, const Call& call) {
  return expand(label, call.arguments.size(), &call,
                [&](std::size_t i) -> std::string_view { return call.arguments.at(i).name; });
}

}  // namespace faro::sql::dialect
