#include "frame/formula.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "faro/base/text.h"
#include "frame/casts.h"

namespace faro::sql {
namespace {

template <class Text>
std::string expand(std::string_view pattern, std::size_t count, std::string_view over,
                   Text text_of) {
  std::string out;
  for (std::size_t at = 0; (at = pattern.find('$')) != std::string_view::npos;) {
    out += pattern.substr(0, at);
    const char sign = pattern.at(at + 1);
    const char* end = pattern.data() + at + 2;
    if (sign == '$') {
      out += '$';
    } else if (sign == 'w') {
      out += over;
    } else if (sign == '*') {
      for (std::size_t i = 0; i < count; ++i) (out += i > 0 ? ", " : "") += text_of(i);
    } else {
      std::size_t index = 0;
      end = std::from_chars(end - 1, pattern.data() + pattern.size(), index).ptr;
      out += text_of(index);
    }
    pattern.remove_prefix(static_cast<std::size_t>(end - pattern.data()));
  }
  return out += pattern;
}

}  // namespace

Column make_column(detail::Formula formula, std::span<const Column> parts) {
  constexpr std::size_t kDeepest = 400;
  constexpr std::size_t kLargest = 200'000;
  for (const Column& part : parts) {
    formula.depth = std::max(formula.depth, part.formula().depth + 1);
    formula.size += part.formula().size;
  }
  if (formula.depth > kDeepest || formula.size > kLargest)
    refuse_use(
        fmt::format("a Column may be {} operators deep and have {} in all; build it in steps "
                    "with with_column, or use isin",
                    kDeepest, kLargest));
  return Column(std::make_shared<const detail::Formula>(std::move(formula)));
}

std::string escaped(std::string_view sql) {
  std::string out;
  for (const char c : sql) out.append(c == '$' ? 2 : 1, c);
  return out;
}

Term fill(std::string_view pattern, std::span<const Term> terms, std::string_view over) {
  constexpr std::size_t kLongestRepeated = 400;
  std::vector<int> uses(terms.size());
  bool needs_variables = false;
  Term filled{expand(pattern, terms.size(), over, [&](std::size_t i) {
    const Term& term = terms[i];
    if (++uses.at(i) > 1 && !term.literal && (term.once || term.sql.size() > kLongestRepeated))
      needs_variables = true;
    return term.sql;
  })};
  filled.windowed = !over.empty() || std::ranges::any_of(terms, &Term::windowed);
  filled.once = std::ranges::any_of(terms, &Term::once);
  // An aggregate cannot stand in a lambda.
  if (!needs_variables || pattern.find("$w") != std::string_view::npos) return filled;

  std::vector<std::string> variables;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (!terms[i].literal) variables.push_back(fmt::format("v{} := {}", i, terms[i].sql));
  }
  filled.sql = fmt::format(
      "list_extract(list_transform([struct_pack({})], lambda faro_let: {}), 1)", join(variables),
      expand(pattern, terms.size(), over, [&](std::size_t i) {
        return terms[i].literal ? terms[i].sql : fmt::format("struct_extract(faro_let, 'v{}')", i);
      }));
  return filled;
}

void Call::cast(std::size_t i, const DataType& to) {
  terms.at(i) = cast_term(binder, terms.at(i), to);
}

void Call::to_strings(std::size_t first, std::size_t count) {
  for (std::size_t i = first; i < terms.size() && i - first < count; ++i) {
    if (!type(i).children.empty()) refuse(i, "a string");
    cast(i, {DataType::Kind::string});
  }
}

void Call::to_number(std::size_t i) {
  using enum DataType::Kind;
  if (kind(i) == string || kind(i) == null) cast(i, {float64});
  if (!is_number(type(i)) && kind(i) != other) refuse(i, "a number");
}

void Call::unify(std::size_t first, std::size_t step) {
  std::vector<Term*> chosen;
  for (std::size_t i = first; i < terms.size(); i += step) chosen.push_back(&terms[i]);
  unify_terms(binder, chosen);
}

void Call::refuse(std::size_t i, std::string_view wanted) {
  refuse_use(fmt::format("{} needs {}, but {} is {}", quote_if_needed(name), wanted,
                         quote(terms.at(i).name), type(i).text()));
}

Column function(std::string label, std::vector<Column> arguments, ChoosePattern choose, Role role) {
  if (label.find_first_of("$(") == std::string::npos) label += "($*)";
  const auto bind = [label = std::move(label), arguments, choose = std::move(choose), role](
                        const Binder& binder, const std::string& over) {
    Call call{binder, binder.bind_all(arguments), ""};
    // A star is for functions that take any number of arguments.
    const bool takes_any = label.find("$*") != std::string::npos;
    if (std::ranges::any_of(call.terms, &Term::generator) ||
        (!takes_any && call.terms.size() != arguments.size()))
      refuse_use("a star or an explode can only stand by itself in a select");
    call.name =
        expand(label, call.terms.size(), "", [&](std::size_t i) { return call.terms[i].name; });
    if (role == Role::window && over.empty())
      refuse_use(quote_if_needed(call.name) + " needs a window: add .over(Window::order_by(...))");
    const std::string pattern = choose(call);
    Term term = fill(pattern, call.terms, over);
    term.name = std::move(call.name);
    return std::vector{std::move(term)};
  };
  return make_column({bind, role}, arguments);
}

Column function(std::string label, std::vector<Column> arguments, std::string pattern, Role role) {
  return function(
      std::move(label), std::move(arguments),
      [pattern = std::move(pattern)](Call&) { return pattern; }, role);
}

}  // namespace faro::sql
