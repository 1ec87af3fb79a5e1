#include <fmt/core.h>

#include <algorithm>

#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql::dialect {
namespace {

// DuckDB's concat skips a NULL, and its || does not. Halves keep the SQL shallow.
std::string concatenation(std::size_t first, std::size_t end) {
  if (end - first == 1) return fmt::format("${}", first);
  const std::size_t middle = (first + end) / 2;
  return fmt::format("({} || {})", concatenation(first, middle), concatenation(middle, end));
}

Term concat(Call& call) {
  if (call.arguments.empty()) return {string_literal("").sql, Kind::string};
  return fill_as(concatenation(0, call.arguments.size()), call, call.arguments[0].type);
}

Term concat_with_separator(Call& call) {
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    Term& part = call.arguments[i];
    std::optional<Term> text = implicit_cast(
        part, part.type.kind == Kind::array ? DataType::array(Kind::string) : Kind::string);
    if (!text) refuse_argument(call, i, "a string or an array of strings");
    part = *std::move(text);
  }
  return fill("faro_concat_ws($*)", call, Kind::string);
}

Term substring(Call& call) {
  const auto is_at_least = [&](std::size_t i, int least) {
    return call.arguments[i].literal && integer_of(call.arguments[i]) >= least;
  };
  const bool is_plain = is_at_least(1, 1) && is_at_least(2, 0);
  return fill(is_plain ? "substring($*)" : "faro_substring($*)", call, Kind::string);
}

Term element(Call& call) {
  std::string pattern = fmt::format("(CASE faro_elt_index($0, {})", call.arguments.size() - 1);
  for (std::size_t i = 1; i < call.arguments.size(); ++i)
    pattern += fmt::format(" WHEN {0} THEN ${0}", i);
  // DuckDB repeats the operand of a CASE for each branch.
  return with_variables(call.arguments, [&](std::span<const Term> terms) {
    return fill(pattern + " END)", terms, terms[1].type);
  });
}

// decode(value, search, result, ..., default), as Oracle has it.
Term decode_cases(Call& call) {
  return with_variables(call.arguments, [](std::span<const Term> terms) {
    std::vector<Term> parts;
    for (std::size_t i = 1; i < terms.size(); ++i) {
      const bool is_search = i % 2 == 1 && i + 1 < terms.size();
      parts.push_back(is_search ? call_function("<=>", {terms[0], terms[i]}) : terms[i]);
    }
    if (parts.size() % 2 == 0) parts.push_back(cast(null_literal(), Kind::string));
    return call_function("when", std::move(parts));
  });
}

constexpr Function kStringRows[]{
    {"concat", "string...", {}, {}, concat},
    {"concat", "binary~ binary~...", {}, {}, concat},
    {"||",
     "any any",
     {},
     {},
     [](Call& call) { return call_function("concat", call.arguments); },
     "concat($*)"},
    {"concat_ws", "string any...", {}, {}, concat_with_separator},
    {"length len char_length character_length", "string", "int", "length($0)"},
    {"length len char_length character_length octet_length", "binary~", "int", "octet_length($0)"},
    {"octet_length", "string", "int", "strlen($0)"},
    {"bit_length", "string", "int", "strlen($0) * 8"},
    {"bit_length", "binary~", "int", "octet_length($0) * 8"},
    {"lower lcase", "string", "string", "faro_lower($0)"},
    {"upper ucase", "string", "string", "faro_upper($0)"},
    {"initcap", "string", "string", "faro_initcap($0)"},
    {"ascii", "string", "int", "ascii($0)"},
    {"chr char", "long", "string",
     "CASE WHEN $0 < 0 THEN '' ELSE chr(CAST($0 % 256 AS INTEGER)) END"},

    {"trim btrim", "string", "string", "trim($0, ' ')"},
    {"ltrim", "string", "string", "ltrim($0, ' ')"},
    {"rtrim", "string", "string", "rtrim($0, ' ')"},
    {"btrim", "string string", "string", "trim($0, $1)"},
    {"trim", "string string", "string", "trim($1, $0)", nullptr, "TRIM(BOTH $0 FROM $1)"},
    {"ltrim", "string string", "string", "ltrim($1, $0)", nullptr, "TRIM(LEADING $0 FROM $1)"},
    {"rtrim", "string string", "string", "rtrim($1, $0)", nullptr, "TRIM(TRAILING $0 FROM $1)"},
    {"lpad", "binary~ int binary~", "binary", "faro_pad_bytes($*, true)"},
    {"rpad", "binary~ int binary~", "binary", "faro_pad_bytes($*, false)"},
    {"lpad", "binary~ int", "binary", "faro_pad_bytes($*, from_hex('00'), true)", nullptr,
     "$f($*, X'00')"},
    {"rpad", "binary~ int", "binary", "faro_pad_bytes($*, from_hex('00'), false)", nullptr,
     "$f($*, X'00')"},
    {"lpad", "string int string='\\s'", "string", "faro_pad($*, true)"},
    {"rpad", "string int string='\\s'", "string", "faro_pad($*, false)"},

    {"substring substr", "binary~ int int=2147483647", "binary", "faro_subbytes($*)"},
    {"substring substr", "string int int=2147483647", {}, {}, substring},
    {"left", "binary~ int", "binary", "faro_subbytes($0, 1, $1)"},
    {"left", "string int", "string", "faro_substring($0, 1, $1)"},
    {"right", "string int", "string", "right($0, CASE WHEN $1 < 0 THEN 0 ELSE $1 END)"},
    {"substring_index", "string string int", "string", "faro_substring_index($*)"},
    {"split_part", "string string int", "string", "faro_split_part($*)"},
    {"overlay", "binary~ binary~ int int=-1", "binary", "faro_overlay_bytes($*)"},
    {"overlay", "string string int int=-1", "string", "faro_overlay($*)"},

    {"contains", "string string", "boolean", "contains($*)"},
    {"startswith", "string string", "boolean", "starts_with($*)"},
    {"endswith", "string string", "boolean", "ends_with($*)"},
    {"instr", "string string", "int", "instr($*)"},
    {"locate position", "string string int=1", "int", "faro_locate($*)"},
    {"find_in_set", "string string", "int",
     "CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL THEN "
     "coalesce(list_position(string_split($1, ','), $0), 0) END"},
    {"levenshtein", "string string", "int", "faro_levenshtein($*, 2147483647)"},
    {"levenshtein", "string string int!", "int", "faro_levenshtein($*)"},
    {"soundex", "string~", "string", "faro_soundex($0)"},
    {"luhn_check", "string", "boolean", "faro_luhn_check($0)"},

    {"replace", "string string string=''", "string", "replace($*)"},
    {"translate", "string string string", "string", "translate($*)"},
    {"reverse", "string", "string", "faro_reverse($0)"},
    {"repeat", "string int", "string", "faro_repeat($*)"},
    {"space", "int", "string", "faro_repeat(' ', $0)"},
    {"quote", "string", "string", "'''' || replace($0, '''', '\\''') || ''''"},
    {"mask", "string~ string~='X' string~='x' string~='n' string~=null", "string", "faro_mask($*)"},
    {"elt", "int binary~ binary~...", {}, {}, element},
    {"elt", "int string string...", {}, {}, element},
    {"decode", "any any any any...", {}, {}, decode_cases},
};

}  // namespace

extern const Group kStrings{"Strings", Role::scalar, kStringRows};

}  // namespace faro::sql::dialect
