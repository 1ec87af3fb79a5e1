#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <numeric>

#include "faro/base/error.h"
#include "functions/scalar/values.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

// Spark's own arithmetic overflows with the least INT, so it has no answer to follow.
std::int64_t position_at(const NativeRow& row, std::size_t i) {
  if (row.integer(i) != INT32_MIN) return row.integer(i);
  throw Error(ErrorCode::bad_data, "[ARITHMETIC_OVERFLOW] a position must be above -2147483648");
}

// A STRING is counted in characters, and a BINARY in bytes.
template <bool IsText>
std::int64_t length_of(std::string_view text) {
  return IsText ? count_characters(text) : std::ssize(text);
}

template <bool IsText>
std::string_view head_of(std::string_view text, std::int64_t count) {
  return text.substr(0, IsText ? skip_characters(text, count) : std::max<std::int64_t>(count, 0));
}

// Position 0 is the first too, and a negative one counts from the end.
template <bool IsText>
std::string_view part_of(std::string_view text, std::int64_t position, std::int64_t count) {
  const std::int64_t start = position > 0   ? position - 1
                             : position < 0 ? length_of<IsText>(text) + position
                                            : 0;
  text.remove_prefix(head_of<IsText>(text, start).size());
  return head_of<IsText>(text, count + std::min<std::int64_t>(start, 0));
}

template <bool IsText>
void give_part(NativeRow& row) {
  row.give_text(
      part_of<IsText>(row.text(0), IsText ? row.integer(1) : position_at(row, 1), row.integer(2)));
}

template <bool IsText>
void overlay(NativeRow& row) {
  const std::int64_t position = position_at(row, 2);
  const std::int64_t count = row.integer(3) >= 0 ? row.integer(3) : length_of<IsText>(row.text(1));
  if (position + count > INT32_MAX) return row.fail("[ARITHMETIC_OVERFLOW] overlay ends too late");
  std::string& out = row.buffer() += head_of<IsText>(row.text(0), position - 1);
  (out += row.text(1)) += part_of<IsText>(row.text(0), position + count, INT32_MAX);
  row.give_text(out);
}

template <bool IsText>
void pad(NativeRow& row) {
  if (!IsText && row.integer(1) < 0) return row.fail("a BINARY cannot have a negative length");
  const std::string_view text = head_of<IsText>(row.text(0), row.integer(1));
  const std::string_view filler = row.text(2);
  const std::int64_t lacking = row.integer(1) - length_of<IsText>(text);
  if (lacking <= 0 || filler.empty()) return row.give_text(text);
  const std::int64_t each = length_of<IsText>(filler);
  check_length(lacking / each * std::ssize(filler) + std::ssize(text));
  const bool at_left = row.get<bool>(3);
  std::string& out = row.buffer() += at_left ? "" : text;
  for (std::int64_t i = 0; i < lacking / each; ++i) out += filler;
  row.give_text((out += head_of<IsText>(filler, lacking % each)) += at_left ? text : "");
}

enum class LetterCase : std::uint8_t { lower, upper, title };

void append_in_case(std::string& out, std::string_view text, LetterCase wanted) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool is_upper = wanted == LetterCase::upper || (wanted == LetterCase::title && i == 0);
      const char c = text[i];
      out += !is_ascii_letter(c) ? c : static_cast<char>(is_upper ? c & ~0x20 : c | 0x20);
    }
    return;
  }
  icu::StringByteSink<std::string> sink(&out);
  const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
  UErrorCode error = U_ZERO_ERROR;
  if (wanted == LetterCase::title) {
    icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT,
                              nullptr, piece, sink, nullptr, error);
  } else if (wanted == LetterCase::upper) {
    icu::CaseMap::utf8ToUpper("", 0, piece, sink, nullptr, error);
  } else {
    icu::CaseMap::utf8ToLower("", 0, piece, sink, nullptr, error);
  }
  if (U_FAILURE(error) != 0)
    throw Error(ErrorCode::failed, fmt::format("cannot change case: {}", u_errorName(error)));
}

template <LetterCase Wanted>
void change_case(NativeRow& row) {
  std::string& out = row.buffer();
  for (std::string_view rest = row.text(0); !rest.empty();) {
    const std::size_t space = Wanted == LetterCase::title ? rest.find(' ') : std::string_view::npos;
    const std::string_view word = rest.substr(0, std::min(space, rest.size() - 1) + 1);
    append_in_case(out, word, Wanted);
    rest.remove_prefix(word.size());
  }
  row.give_text(out);
}

void join_with_separator(NativeRow& row) {
  if (row.is_null(0)) return row.give_null();
  std::string& out = row.buffer();
  bool is_first = true;
  const auto add = [&](const NativeColumn& column, std::size_t at) {
    if (!is_valid(column.validity, at)) return;
    if (!std::exchange(is_first, false)) out += row.text(0);
    out += string_of(column.at<duckdb_string_t>(at));
  };
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (row.column(i).children.empty()) {
      add(row.column(i), row.row());
    } else if (!row.is_null(i)) {
      const auto list = row.get<duckdb_list_entry>(i);
      for (std::size_t k = 0; k < list.length; ++k) add(row.column(i).children[0], list.offset + k);
    }
  }
  row.give_text(out);
}

// Spark finds delimiters that overlap.
void substring_index(NativeRow& row) {
  const std::string_view text = row.text(0);
  const std::string_view delimiter = row.text(1);
  const std::int64_t count = position_at(row, 2);
  if (delimiter.empty() || count == 0) return row.give_text("");
  std::size_t at = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
  for (std::int64_t found = 1; found < std::abs(count) && at != std::string_view::npos; ++found) {
    if (count < 0 && at == 0) return row.give_text(text);
    at = count > 0 ? text.find(delimiter, at + 1) : text.rfind(delimiter, at - 1);
  }
  if (at == std::string_view::npos) return row.give_text(text);
  row.give_text(count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size()));
}

void split_part(NativeRow& row) {
  if (position_at(row, 2) == 0) return row.fail("[INVALID_INDEX_OF_ZERO] split_part counts from 1");
  auto& parts = kept_list<std::string_view>(row);
  std::string_view rest = row.text(0);
  const std::string_view delimiter = row.text(1);
  for (std::size_t at = 0;
       !delimiter.empty() && (at = rest.find(delimiter)) != std::string_view::npos;) {
    parts.push_back(rest.substr(0, at));
    rest.remove_prefix(at + delimiter.size());
  }
  parts.push_back(rest);
  const std::int64_t index = row.integer(2) + (row.integer(2) > 0 ? -1 : std::ssize(parts));
  row.give_text(index >= 0 && index < std::ssize(parts) ? parts[index] : "");
}

void locate(NativeRow& row) {
  if (row.is_null(2)) return row.give<std::int32_t>(0);
  if (row.is_null(0) || row.is_null(1)) return row.give_null();
  if (row.integer(2) < 1 || row.text(0).empty())
    return row.give<std::int32_t>(row.integer(2) < 1 ? 0 : 1);
  const std::string_view text = row.text(1);
  const std::size_t at = text.find(row.text(0), skip_characters(text, row.integer(2) - 1));
  row.give(static_cast<std::int32_t>(
      at == std::string_view::npos ? 0 : count_characters(text.substr(0, at)) + 1));
}

void levenshtein(NativeRow& row) {
  std::vector<int>& costs = kept_list<int>(row);
  costs.resize(count_characters(row.text(1)) + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (std::string_view left = row.text(0); !left.empty();) {
    const std::string_view character = take_character(left);
    int diagonal = costs[0]++;
    std::string_view right = row.text(1);
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const int replaced = diagonal + (take_character(right) == character ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({replaced, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  row.give<std::int32_t>(costs.back() <= row.integer(2) ? costs.back() : -1);
}

void soundex(NativeRow& row) {
  const std::string_view text = row.text(0);
  if (text.empty() || !is_ascii_letter(text[0])) return row.give_text(text);
  // By letter. A 0 separates equal sounds, and a 7 does not.
  const auto sound_of = [](char c) {
    return is_ascii_letter(c) ? "01230127022455012623017202"[ascii_upper(c) - 'A'] : '0';
  };
  std::string& out = row.buffer() += ascii_upper(text[0]);
  char last = sound_of(text[0]);
  for (const char c : text.substr(1)) {
    const char sound = sound_of(c);
    if (sound == '7') continue;
    if (sound != '0' && sound != last && out.size() < 4) out += sound;
    last = sound;
  }
  out.resize(4, '0');
  row.give_text(out);
}

void luhn_check(NativeRow& row) {
  const std::string_view text = row.text(0);
  int sum = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const int value = (text[i] - '0') * ((text.size() - i) % 2 == 0 ? 2 : 1);
    sum = (sum + value / 10 + value % 10) % 10;
  }
  row.give(!text.empty() && std::ranges::all_of(text, is_ascii_digit) && sum == 0);
}

void mask(NativeRow& row) {
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (!row.is_null(i) && count_characters(row.text(i)) != 1)
      return row.fail("[DATATYPE_MISMATCH] mask needs single characters to put in");
  }
  if (row.is_null(0)) return row.give_null();
  std::string& out = row.buffer();
  for (std::string_view rest = row.text(0); !rest.empty();) {
    const std::string_view character = take_character(rest);
    const auto code = static_cast<UChar32>(code_point(character));
    // Spark sees the two halves of UTF-16's pairs, which are no letters.
    const bool is_pair = character.size() == 4;
    const std::size_t kind = is_pair                     ? 4
                             : u_isUUppercase(code) != 0 ? 1
                             : u_isULowercase(code) != 0 ? 2
                             : u_isdigit(code) != 0      ? 3
                                                         : 4;
    out += row.is_null(kind) ? character : row.text(kind);
    if (is_pair && !row.is_null(kind)) out += row.text(kind);
  }
  row.give_text(out);
}

constexpr Native kStringNativeRows[]{
    {"substring", "string int int", "string", give_part<true>},
    {"subbytes", "binary int int", "binary", give_part<false>},
    {"overlay", "string string int int", "string", overlay<true>},
    {"overlay_bytes", "binary binary int int", "binary", overlay<false>},
    {"pad", "string int string boolean", "string", pad<true>},
    {"pad_bytes", "binary int binary boolean", "binary", pad<false>},
    {"lower", "string", "string", change_case<LetterCase::lower>},
    {"upper", "string", "string", change_case<LetterCase::upper>},
    {"initcap", "string", "string", change_case<LetterCase::title>},
    {"concat_ws", "string any...", "string", join_with_separator, kSeesNulls},
    {"substring_index", "string string int", "string", substring_index},
    {"split_part", "string string int", "string", split_part},
    {"locate", "string string int", "int", locate, kSeesNulls},
    {"levenshtein", "string string int", "int", levenshtein},
    {"soundex", "string", "string", soundex},
    {"luhn_check", "string", "boolean", luhn_check},
    {"mask", "string string string string string", "string", mask, kSeesNulls},
    {"reverse", "string", "string",
     [](NativeRow& row) {
       std::string_view rest = row.text(0);
       std::string& out = row.buffer() += rest;
       while (!rest.empty()) {
         const std::string_view character = take_character(rest);
         character.copy(&out[rest.size()], character.size());
       }
       row.give_text(out);
     }},
    {"repeat", "string int", "string",
     [](NativeRow& row) {
       const std::int64_t size = std::ssize(row.text(0)) * row.integer(1);
       check_length(size);
       std::string& out = row.buffer();
       while (std::ssize(out) < size) out += row.text(0);
       row.give_text(out);
     }},
    {"elt_index", "int int", "int",
     [](NativeRow& row) {
       if (row.integer(0) >= 1 && row.integer(0) <= row.integer(1)) return row.give(row.integer(0));
       row.fail(fmt::format("[INVALID_ARRAY_INDEX] elt has no value number {}", row.integer(0)));
     }},
};

}  // namespace

extern const Natives kStringNatives{kStringNativeRows};

}  // namespace faro::sql::dialect
