#include <fmt/core.h>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/java_regex.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

Term like(Call& call) {
  std::vector<Term>& parts = call.arguments;
  const std::string escape = *parts[2].literal;
  if (escape.size() != 1) refuse_argument(call, 2, "one character of ASCII");
  std::string name = fill_label(call.name == "like" ? "$0 LIKE $1" : "ilike($0, $1)", call);
  if (call.name == "like" && escape != "\\") name += " ESCAPE '" + escape + "'";
  // DuckDB is much faster with a pattern that has no escape.
  const bool is_plain = parts[1].literal && parts[1].literal->find(escape) == std::string::npos;
  for (std::size_t i = 0; i < 2 && call.name == "ilike"; ++i)
    parts[i] = call_function("lower", {parts[i]});
  Term term = fill(is_plain ? "($0 LIKE $1)" : "($0 LIKE faro_like_pattern($1, $2) ESCAPE '\\')",
                   call, Kind::boolean);
  term.name = name;
  return term;
}

constexpr Function kRegexRows[]{
    {"like ilike", "string string string!='\\'", {}, {}, like},
    {"rlike", "string string", "boolean", "faro_rlike($*)", nullptr, "RLIKE($*)"},
    {"regexp", "string string", "boolean", "faro_rlike($*)", nullptr, "REGEXP($*)"},
    {"regexp_like", "string string", "boolean", "faro_rlike($*)", nullptr, "REGEXP_LIKE($*)"},
    {"regexp_extract", "string string int=1", "string", "faro_regexp_extract($*)"},
    {"regexp_extract_all", "string string int=1", "array<string>", "faro_regexp_extract_all($*)"},
    {"regexp_count", "string string", "int", "len(faro_regexp_extract_all($*, 0))"},
    {"regexp_substr", "string string", "string", "nullif(faro_regexp_extract($*, 0), '')"},
    {"regexp_instr", "string string int=0", "int", "faro_regexp_instr($*)"},
    {"regexp_replace",
     "string string string int!=1",
     {},
     {},
     [](Call& call) {
       if (integer_of(call.arguments[3]) < 1) refuse_argument(call, 3, "a position from 1 on");
       return fill("faro_regexp_replace($*)", call, Kind::string);
     }},
    {"split", "string string int=-1", "array<string>", "faro_split($*)"},
};

// The same pattern with a backslash for its escape.
void like_pattern(NativeRow& row) {
  const std::string_view pattern = row.text(0);
  const char escape = row.text(1)[0];
  std::string& out = row.buffer();
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escape = pattern[at] == escape;
    if (is_escape && (++at == pattern.size() ||
                      (pattern[at] != '_' && pattern[at] != '%' && pattern[at] != escape)))
      return row.fail(fmt::format(
          "[INVALID_FORMAT] in the pattern {}, the escape must come before _, % or itself",
          quote(pattern)));
    if (is_escape || pattern[at] == '\\') out += '\\';
    out += pattern[at];
  }
  row.give_text(out);
}

Regex& started(NativeRow& row) {
  Regex& regex = row.compiled<Regex>(1);
  regex.start(row.text(0));
  return regex;
}

std::string_view chosen_group(NativeRow& row, const Regex& regex) {
  const int number = row.integer(2);
  if (number >= 0 && number <= regex.groups()) return regex.group(number).value_or("");
  row.fail(fmt::format(
      "[INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX] {} has no group {}; 0 is the whole match",
      quote(row.text(1)), number));
  return "";
}

void regexp_replace(NativeRow& row) {
  std::string_view rest = row.text(0);
  const std::size_t skipped = skip_characters(rest, row.integer(3) - 1);
  if (row.integer(3) > 1 && skipped == rest.size()) return row.give_text(rest);
  std::string& out = row.buffer() += rest.substr(0, skipped);
  rest.remove_prefix(skipped);
  Regex& regex = row.compiled<Regex>(1);
  for (regex.start(rest); regex.find();) {
    const std::string_view match = *regex.group(0);
    out.append(rest.begin(), match.begin());
    regex.append_replacement(out, row.text(2));
    rest = {match.end(), rest.end()};
  }
  row.give_text(out += rest);
}

void split_by_regex(NativeRow& row) {
  std::string_view rest = row.text(0);
  auto& pieces = kept_list<std::string_view>(row);
  const auto has_room = [&] {
    return row.integer(2) <= 0 || std::ssize(pieces) + 1 < row.integer(2);
  };
  if (row.text(1).empty()) {
    while (has_room() && skip_characters(rest, 1) < rest.size())
      pieces.push_back(take_character(rest));
  } else {
    for (Regex& regex = started(row); !row.text(0).empty() && has_room() && regex.find();) {
      const std::string_view match = *regex.group(0);
      if (match.end() == row.text(0).begin()) continue;
      pieces.emplace_back(rest.begin(), match.begin());
      rest = {match.end(), rest.end()};
    }
  }
  pieces.push_back(rest);
  row.give_texts(pieces);
}

// Spark counts UTF-16's units here.
void regexp_position(NativeRow& row) {
  Regex& regex = started(row);
  if (!regex.find()) return row.give<std::int32_t>(0);
  std::string_view before(row.text(0).begin(), regex.group(0)->begin());
  std::int32_t position = 1;
  while (!before.empty()) position += take_character(before).size() == 4 ? 2 : 1;
  row.give(position);
}

constexpr Native kRegexNativeRows[]{
    {"like_pattern", "string string", "string", like_pattern},
    {"rlike", "string string", "boolean", [](NativeRow& row) { row.give(started(row).find()); }},
    {"regexp_extract", "string string int", "string",
     [](NativeRow& row) {
       Regex& regex = started(row);
       row.give_text(regex.find() ? chosen_group(row, regex) : "");
     }},
    {"regexp_extract_all", "string string int", "array<string>",
     [](NativeRow& row) {
       auto& pieces = kept_list<std::string_view>(row);
       for (Regex& regex = started(row); regex.find();) pieces.push_back(chosen_group(row, regex));
       row.give_texts(pieces);
     }},
    {"regexp_instr", "string string int", "int", regexp_position},
    {"regexp_replace", "string string string int", "string", regexp_replace},
    {"split", "string string int", "array<string>", split_by_regex},
};

}  // namespace

extern const Group kRegexes{"Patterns and regular expressions", Role::scalar, kRegexRows};
extern const Natives kRegexNatives{kRegexNativeRows};

}  // namespace faro::sql::dialect
