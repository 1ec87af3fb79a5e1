// The syntax of java.util.Properties, which Spark uses for spark-defaults.conf.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <locale>

#include "faro/base/conf.h"
#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::size_t kLargestFile = 16 * kMiB;
constexpr std::string_view kBlanks = " \t\f";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return skip_blanks(line);
}

bool continues(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

// Takes a whole run of \uXXXX, since one character may need two.
std::string take_unicode_escapes(std::string_view& text, std::string_view source) {
  const auto malformed = [&] {
    return Error(ErrorCode::invalid_argument,
                 fmt::format(R"({}: a \u escape is malformed; write a backslash as \\)", source));
  };
  std::u16string units;
  for (; text.starts_with("\\u"); text.remove_prefix(6)) {
    std::uint16_t unit = 0;
    if (text.size() < 6 || std::from_chars(&text[2], &text[5] + 1, unit, 16).ptr != &text[5] + 1) {
      throw malformed();
    }
    units += static_cast<char16_t>(unit);
  }
  std::string utf8(units.size() * 3, '\0');
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  auto* out = reinterpret_cast<char8_t*>(utf8.data());
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, units.data(), units.data() + units.size(), read, out, out + utf8.size(), written);
  if (read != units.data() + units.size()) throw malformed();
  utf8.resize(static_cast<std::size_t>(written - out));
  return utf8;
}

// Blanks at the end of a line cannot be seen, so only escaped ones count.
std::string_view without_last_blanks(std::string_view text) {
  const std::size_t size = text.find_last_not_of(kBlanks) + 1;
  return text.substr(0, size + (continues(text.substr(0, size)) ? 1 : 0));
}

// Unescapes up to the first of `stops` that is not escaped.
std::string take_until(std::string_view& text, std::string_view stops, std::string_view source) {
  std::string result;
  while (!text.empty() && stops.find(text.front()) == std::string_view::npos) {
    if (text.starts_with("\\u")) {
      result += take_unicode_escapes(text, source);
    } else if (text.front() == '\\' && text.size() > 1) {
      const std::size_t control = std::string_view("tnrf").find(text[1]);
      result += control == std::string_view::npos ? text[1] : "\t\n\r\f"[control];
      text.remove_prefix(2);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace

void Conf::load_file(const std::string& path) {
  const std::string content = read_file(path, kLargestFile);
  const std::string name = quote_if_needed(path);
  std::string_view text = content;
  if (text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} is not UTF-8 text; save it as UTF-8", name));
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string source = fmt::format("{}:{}", name, number);
    std::string_view piece = take_line(text);
    if (piece.empty() || piece.front() == '#' || piece.front() == '!') continue;
    std::string line;
    for (; continues(piece); piece = take_line(text), ++number) {
      line += piece.substr(0, piece.size() - 1);
    }
    line += piece;
    if (line.empty()) continue;
    if (!is_utf8(line)) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} is not UTF-8 text; save it as UTF-8", source));
    }
    std::string_view rest = line;
    const std::string key = take_until(rest, "=: \t\f", source);
    rest = skip_blanks(rest);
    if (rest.starts_with('=') || rest.starts_with(':')) rest.remove_prefix(1);
    rest = without_last_blanks(skip_blanks(rest));
    set(key, take_until(rest, "", source), source);
  }
}

}  // namespace faro
