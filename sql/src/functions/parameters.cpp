#include "functions/parameters.h"

#include <algorithm>

#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

// A kind of parameter that takes several types.
struct TypeClass {
  std::string_view word;
  bool (*has)(const DataType& type);
  std::string_view for_null{};  // Without one, a NULL stays as it is.
  std::string_view for_string{};
};

constexpr TypeClass kTypeClasses[]{
    {"number", is_numeric, "double", "double"},
    {"integral", is_integral, "int"},
    {"days", [](const DataType& type) { return is_integral(type) && type.kind != Kind::int64; },
     "int", "int"},
    {"decimal", [](const DataType& type) { return type.kind == Kind::decimal; }, "decimal(38,18)",
     "decimal(38,18)"},
    {"ym", [](const DataType& type) { return type.is_year_month(); }, "ym"},
    {"dt", [](const DataType& type) { return type.is_day_time(); }, "dt"},
    {"array", [](const DataType& type) { return type.kind == Kind::array; }, "array<void>"},
    {"map", [](const DataType& type) { return type.kind == Kind::map; }, "map<void,void>"},
    {"struct", [](const DataType& type) { return type.kind == Kind::record; }},
    {"operand",
     [](const DataType& type) {
       return is_numeric(type) || type.kind == Kind::string || type.kind == Kind::null;
     }},
    {"ordered", is_ordered},
    {"any", [](const DataType&) { return true; }},
    {"T", [](const DataType&) { return true; }},
    {"lambda", [](const DataType&) { return true; }}};

const TypeClass* class_named(std::string_view word) {
  const TypeClass* found = std::ranges::find(kTypeClasses, word, &TypeClass::word);
  return found != std::end(kTypeClasses) ? found : nullptr;
}

// The type that an argument has after its implicit cast.
std::optional<DataType> target_of(const DataType& type, const Parameter& parameter,
                                  bool with_casts) {
  const bool is_null = with_casts && type.kind == Kind::null;
  const bool may_cast = with_casts && !parameter.exact;
  if (const TypeClass* kind = class_named(parameter.kind)) {
    if (kind->has(type)) return type;
    if (is_null && !kind->for_null.empty()) return named_type(kind->for_null);
    if (may_cast && type.kind == Kind::string && !kind->for_string.empty())
      return named_type(kind->for_string);
    return {};
  }
  DataType wanted = named_type(parameter.kind);
  // Where a function takes both, a NULL is a STRING.
  if (is_null && parameter.exact && wanted.kind == Kind::binary) return {};
  const bool is_parsed = type.kind == Kind::string && !is_nested(wanted);
  if (type == wanted || is_null || (may_cast && (is_parsed || can_assign(type, wanted))))
    return wanted;
  return {};
}

Term default_term(std::string_view text) {
  if (text == "null") return null_literal();
  if (text == "true" || text == "false") return boolean_literal(text == "true");
  if (!text.starts_with('\'')) return number_literal(text);
  std::string value(text.substr(1, text.size() - 2));
  for (std::size_t at = 0; (at = value.find("\\s")) != std::string::npos;)
    value.replace(at, 2, " ");
  return string_literal(value);
}

const Parameter& parameter_at(std::span<const Parameter> parameters, std::size_t index) {
  return parameters[std::min(index, parameters.size() - 1)];
}

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

std::vector<Parameter> parse_parameters(std::string_view text) {
  std::vector<Parameter> parameters;
  for (const std::string_view word : words_of(text)) {
    const std::string_view head = word.substr(0, word.find('='));
    const auto has = [&](char mark) { return head.find(mark) != std::string_view::npos; };
    parameters.push_back({head.substr(0, head.find_first_of("~!?.")), has('~'), has('!'),
                          has('?') || has('.') || head != word, has('.'),
                          word.substr(std::min(head.size() + 1, word.size()))});
  }
  return parameters;
}

DataType named_type(std::string_view word) {
  if (word == "ntz") return Kind::timestamp_ntz;
  if (word == "ym") return DataType::interval(Unit::year, Unit::month);
  if (word == "dt") return DataType::interval(Unit::day, Unit::second);
  if (word == "calendar") return DataType::interval();
  return DataType::parse(word);
}

bool fits(const DataType& type, const Parameter& parameter, bool with_casts) {
  return target_of(type, parameter, with_casts).has_value();
}

bool fit(std::span<const Term> arguments, std::span<const Parameter> parameters, bool with_casts) {
  if (arguments.size() < parameters.size() && !parameters[arguments.size()].optional) return false;
  if (arguments.size() > parameters.size() && (parameters.empty() || !parameters.back().repeats))
    return false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameter_at(parameters, i);
    // Beside other arguments, Spark mostly wants to know what the elements are.
    const bool is_untyped = arguments[i].type.kind == Kind::null && arguments.size() > 1 &&
                            (parameter.kind == "array" || parameter.kind == "map");
    if (is_untyped || static_cast<bool>(arguments[i].body) != (parameter.kind == "lambda") ||
        !fits(arguments[i].type, parameter, with_casts))
      return false;
  }
  return true;
}

void bind_arguments(Call& call, std::span<const Parameter> parameters) {
  std::vector<Term>& arguments = call.arguments;
  while (arguments.size() < parameters.size() && !parameters[arguments.size()].fallback.empty())
    arguments.push_back(default_term(parameters[arguments.size()].fallback));
  DataType shared;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (parameter_at(parameters, i).kind == "T") shared = wider_type(shared, arguments[i].type);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameter_at(parameters, i);
    if (arguments[i].body) continue;
    const DataType to =
        parameter.kind == "T" ? shared : target_of(arguments[i].type, parameter, true).value();
    arguments[i] = coerce(std::move(arguments[i]), to);
    if (parameter.literal && !arguments[i].literal) refuse_argument(call, i, "a literal");
  }
}

}  // namespace faro::sql::dialect
