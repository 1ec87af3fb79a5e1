#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "functions/text/java_regex.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

// Java's classes of POSIX are those of ASCII, as PCRE2's are.
constexpr std::pair<std::string_view, std::string_view> kRegexClasses[]{
    {"Lower", "lower"}, {"Upper", "upper"}, {"ASCII", "ascii"}, {"Alpha", "alpha"},
    {"Digit", "digit"}, {"Alnum", "alnum"}, {"Punct", "punct"}, {"Graph", "graph"},
    {"Print", "print"}, {"Blank", "blank"}, {"Cntrl", "cntrl"}, {"XDigit", "xdigit"},
    {"Space", "space"}};
constexpr std::string_view kRegexScripts =
    " Latin Greek Cyrillic Han Hiragana Katakana Hangul Arabic Hebrew Thai Devanagari Armenian ";
constexpr std::string_view kLineEnd = R"([\n\r\x{85}\x{2028}\x{2029}])";
constexpr std::string_view kWordCharacter = R"([\p{L}\p{Nd}\p{Mn}_])";

// It spells out each part whose meaning differs, so the result needs none of Java's flags.
class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view java) : java_(java), rest_(java) {}

  std::string translate() {
    constexpr std::size_t kLongest = 100'000;
    if (java_.size() > kLongest || !is_utf8(java_)) refuse("is too long, or not UTF-8");
    std::string out;
    while (skip_comments(), !rest_.empty()) out += part();
    return out;
  }

 private:
  std::string part() {
    if (take("\\Q")) return quoted();
    if (take("\\")) return escape();
    if (take("[")) return character_class(0);
    if (take("(")) return open_group();
    if (take(")")) {
      if (outer_flags_.empty()) refuse("has a ) too many");
      flags_ = outer_flags_.back();
      outer_flags_.pop_back();
      return ")";
    }
    if (take("."))
      return has('s') ? "." : has('d') ? "[^\\n]" : "[^" + std::string(kLineEnd.substr(1));
    if (take("^")) return has('m') ? line_start() : "(?:\\A)";
    if (take("$")) return line_end(has('m'));
    if (rest_.starts_with('{')) return repetition();
    if (rest_.find_first_of("|*+?") == 0) return std::string(take_character(rest_));
    return single(code_point(take_character(rest_)));
  }

  std::string quoted() {
    std::string out;
    while (!rest_.empty() && !take("\\E")) out += single(code_point(take_character(rest_)));
    return out;
  }

  std::string repetition() {
    const std::size_t end = rest_.find_first_not_of("0123456789,", 1);
    if (end == std::string_view::npos || rest_[end] != '}' || !is_ascii_digit(rest_[1]) ||
        std::ranges::count(rest_.substr(0, end), ',') > 1)
      refuse("has a { that starts no repetition");
    return std::string(take_bytes(end + 1));
  }

  std::string line_start() const {
    if (has('d')) return R"((?:(?<![^\n])(?!\z)))";
    return fmt::format(R"((?:(?:\A|(?<={})(?!(?<=\r)\n))(?!\z)))", kLineEnd);
  }

  std::string line_end(bool of_any_line) const {
    const std::string_view last = of_any_line ? "" : "\\z";
    if (has('d')) return fmt::format(R"((?=\z|\n{}))", last);
    return fmt::format(R"((?=\z|\r\n{1}|(?!(?<=\r)\n){0}{1}))", kLineEnd, last);
  }

  std::string open_group() {
    outer_flags_.push_back(flags_);
    if (rest_.starts_with('*')) refuse("has a * after a (");
    if (!take("?")) return "(";
    for (const std::string_view kind : {":", "=", "!", ">", "<=", "<!"}) {
      if (take(kind)) return fmt::format("(?{}", kind);
    }
    if (take("<")) return "(?<" + group_name() + ">";
    for (bool sets = true; !rest_.empty() && rest_.find_first_of(":)") != 0;) {
      const char flag = take_bytes(1)[0];
      if (std::string_view("-idmsux").find(flag) == std::string_view::npos)
        refuse("has a flag or a kind of group that faro lacks");
      sets = sets && flag != '-';
      std::erase(flags_, flag);
      if (sets) flags_ += flag;
    }
    if (take(":")) return "(?:";
    if (!take(")") || rest_.find_first_of("*+?{") == 0) refuse("has malformed flags");
    outer_flags_.pop_back();
    return "";
  }

  std::string group_name() {
    const std::size_t end = rest_.find('>');
    const std::string_view name = rest_.substr(0, end);
    if (end == std::string_view::npos || !is_ascii_letter(rest_[0]) ||
        !std::ranges::all_of(name, [](char c) { return is_ascii_letter(c) || is_ascii_digit(c); }))
      refuse("has a malformed name of a group");
    rest_.remove_prefix(end + 1);
    return std::string(name);
  }

  std::string escape() {
    if (rest_.empty()) refuse("ends with a backslash");
    if (take("Z")) return line_end(false);
    if (rest_.find_first_of("AzRX") == 0) return fmt::format("(?:\\{})", take_bytes(1));
    if (rest_.find_first_of("bB") == 0) {
      return fmt::format("(?{1}(?<={0})(?!{0})|(?<!{0})(?={0}))", kWordCharacter,
                         take_bytes(1) == "b" ? '=' : '!');
    }
    const std::string_view ignoring = has('i') ? "i" : "";
    if (take("k<")) return fmt::format("(?{}:\\k<{}>)", ignoring, group_name());
    if (rest_[0] >= '1' && rest_[0] <= '9') {
      if (rest_.size() > 1 && is_ascii_digit(rest_[1])) refuse("refers to a group after the ninth");
      return fmt::format("(?{}:\\g{{{}}})", ignoring, take_bytes(1));
    }
    if (const std::string set = named_set(); !set.empty()) return "[" + set + "]";
    return single(escaped_character());
  }

  // What stands for several characters, as a part of a class.
  std::string named_set() {
    if (rest_.find_first_of("dDsSwWhHvV") == 0) return fmt::format("\\{}", take_bytes(1));
    if (rest_.find_first_of("pP") != 0) return "";
    const char sign = take_bytes(1)[0];
    const bool has_braces = take("{");
    std::string_view name = take_bytes(has_braces ? rest_.find('}') : 1);
    if (has_braces && !take("}")) refuse("leaves a { open");
    if (has('i') && (name == "Lower" || name == "Upper")) name = "Alpha";
    for (const auto& [java, posix] : kRegexClasses) {
      if (name == java) return fmt::format("[:{}{}:]", sign == 'P' ? "^" : "", posix);
    }
    const bool is_prefixed = name.starts_with("Is");
    if (is_prefixed) name.remove_prefix(2);
    if (is_prefixed && kRegexScripts.find(fmt::format(" {} ", name)) != std::string_view::npos)
      return fmt::format("\\{}{{sc:{}}}", sign, name);
    if (is_prefixed && name == "Alphabetic") return fmt::format("\\{}{{Alphabetic}}", sign);
    if (is_prefixed && name == "Letter") name = "L";
    if (has('i') && (name == "Lu" || name == "Ll" || name == "Lt"))
      return fmt::format("\\{}{{L&}}", sign);
    if (name.size() > 2 || name.find_first_of("CLMNPSZ") != 0 || name.back() == '&')
      refuse("has a property of characters that faro lacks");
    return fmt::format("\\{}{{{}}}", sign, name);
  }

  char32_t escaped_character() {
    if (rest_.empty()) refuse("ends with a backslash");
    if (const std::size_t at = std::string_view("tnrfae").find(rest_[0]);
        at != std::string_view::npos) {
      rest_.remove_prefix(1);
      return "\t\n\r\f\a\x1b"[at];
    }
    if (take("0")) return number(8, 1, rest_.find_first_of("0123") == 0 ? 3 : 2);
    if (take("x{")) {
      const char32_t code = number(16, 1, 6);
      if (!take("}")) refuse("leaves a { open");
      return code;
    }
    if (take("x")) return number(16, 2, 2);
    if (take("u")) {
      const char32_t code = number(16, 4, 4);
      if (code >> 10 != 0x36 || !take("\\u")) return code;
      const char32_t low = number(16, 4, 4);
      return low >> 10 == 0x37 ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : code;
    }
    if (rest_.size() > 1 && take("c")) return code_point(take_character(rest_)) ^ 64;
    if (is_ascii_letter(rest_[0]) || is_ascii_digit(rest_[0]))
      refuse(fmt::format("has the escape \\{}, which faro lacks", rest_[0]));
    return code_point(take_character(rest_));
  }

  char32_t number(int base, std::ptrdiff_t least, std::size_t most) {
    std::uint32_t value = 0;
    const std::string_view digits = rest_.substr(0, most);
    const auto size =
        std::from_chars(digits.begin(), digits.end(), value, base).ptr - digits.begin();
    if (size < least) refuse("has an escape with too few digits");
    rest_.remove_prefix(size);
    return value;
  }

  // Without the flag u, only the letters of ASCII have another case.
  std::string range(char32_t first, char32_t last) const {
    const auto spelled = [](std::uint32_t from, std::uint32_t to) {
      return from > to ? "" : fmt::format("\\x{{{:x}}}-\\x{{{:x}}}", from, to);
    };
    if (first > last) refuse("has a range that runs backwards");
    std::string out = spelled(first, last);
    for (const char32_t start : {U'a', U'A'}) {
      const char32_t from = std::max(first, start);
      const char32_t to = std::min<char32_t>(last, start + 25);
      if (has('i') && from <= to) out += spelled(from ^ 32, to ^ 32);
    }
    return out;
  }

  std::string bracketed(const std::string& members, bool negated) const {
    const std::string set = (negated ? "[^" : "[") + members + "]";
    return has('i') && has('u') ? "(?i:" + set + ")" : set;
  }

  std::string single(char32_t code) const {
    if (has('i')) return bracketed(range(code, code), false);
    return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(code));
  }

  std::string class_member() {
    const bool is_escape = take("\\");
    if (std::string set = is_escape ? named_set() : ""; !set.empty()) return set;
    const char32_t first = is_escape ? escaped_character() : code_point(take_character(rest_));
    if (rest_.size() < 2 || rest_[0] != '-' || rest_[1] == ']' || rest_[1] == '[')
      return range(first, first);
    rest_.remove_prefix(1);
    return range(first, take("\\") ? escaped_character() : code_point(take_character(rest_)));
  }

  // PCRE2 has no classes within classes and no &&, so those become alternatives and lookaheads.
  std::string character_class(int depth) {
    constexpr int kDeepest = 20;
    if (depth > kDeepest) refuse("has classes nested too deeply");
    const bool negated = take("^");
    std::string required;
    std::string inner;
    std::string members;
    const auto either = [&] {
      if (inner.empty() && members.empty()) refuse("has an empty class");
      return std::exchange(inner, "") +
             (members.empty() ? "(?!)" : bracketed(std::exchange(members, ""), false));
    };
    for (bool is_first = true; skip_comments(), is_first || !take("]"); is_first = false) {
      if (rest_.empty()) refuse("leaves a [ open");
      if (take("[")) {
        inner += character_class(depth + 1) + "|";
      } else if (take("&&")) {
        required += "(?=" + either() + ")";
      } else {
        members += class_member();
      }
    }
    if (required.empty() && inner.empty()) return bracketed(members, negated);
    const std::string set = required + "(?>" + either() + ")";
    return negated ? "(?:(?!" + set + ").)" : "(?:" + set + ")";
  }

  void skip_comments() {
    while (has('x') && rest_.find_first_of("# \t\n\v\f\r") == 0)
      take_bytes(rest_[0] == '#' ? rest_.find('\n') : 1);
  }

  bool has(char flag) const { return flags_.find(flag) != std::string::npos; }
  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  [[noreturn]] void refuse(std::string_view fault) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("[INVALID_PARAMETER_VALUE.PATTERN] the regular expression {} {}",
                            quote(java_), fault));
  }

  std::string_view java_;
  std::string_view rest_;
  std::string flags_;
  std::vector<std::string> outer_flags_;
};

}  // namespace

std::string translate_regex(std::string_view java) { return RegexTranslator(java).translate(); }

}  // namespace faro::sql::dialect
