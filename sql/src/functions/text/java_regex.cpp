#include "functions/text/java_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>

#include <array>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

std::string pcre_message(int code) {
  std::array<PCRE2_UCHAR, 200> room{};
  pcre2_get_error_message(code, room.data(), room.size());
  return reinterpret_cast<const char*>(room.data());
}

[[noreturn]] void refuse_replacement(std::string_view fault) {
  throw Error(
      ErrorCode::bad_data,
      fmt::format("[INVALID_REGEXP_REPLACE] the replacement {}; a backslash before a $ or a "
                  "backslash makes it plain",
                  fault));
}

}  // namespace

struct Regex::Compiled {
  pcre2_code* code = nullptr;
  pcre2_match_data* match = nullptr;
  pcre2_match_context* context = pcre2_match_context_create(nullptr);

  Compiled() = default;
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() {
    pcre2_match_context_free(context);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
  }
};

Regex::Regex(std::string_view java) : compiled_(std::make_unique<Compiled>()) {
  const std::string pattern = translate_regex(java);
  int error = 0;
  PCRE2_SIZE place = 0;
  compiled_->code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.c_str()), pattern.size(),
                                  PCRE2_UTF | PCRE2_DOTALL, &error, &place, nullptr);
  if (compiled_->code == nullptr)
    throw Error(ErrorCode::invalid_argument,
                fmt::format("[INVALID_PARAMETER_VALUE.PATTERN] faro cannot use the regular "
                            "expression {}: {}",
                            quote(java), pcre_message(error)));
  // If this fails, PCRE2 interprets the pattern.
  pcre2_jit_compile(compiled_->code, PCRE2_JIT_COMPLETE);
  compiled_->match = pcre2_match_data_create_from_pattern(compiled_->code, nullptr);
  if (compiled_->match == nullptr || compiled_->context == nullptr) throw std::bad_alloc();
  constexpr std::uint32_t kMostKibibytes = 256 * 1024;
  pcre2_set_heap_limit(compiled_->context, kMostKibibytes);
}

Regex::~Regex() = default;

void Regex::start(std::string_view text) {
  text_ = text;
  next_ = 0;
}

bool Regex::find() {
  if (next_ > text_.size()) return false;
  const auto match = [&](std::uint32_t options) {
    return pcre2_match(compiled_->code, reinterpret_cast<PCRE2_SPTR>(text_.data()), text_.size(),
                       next_, PCRE2_NO_UTF_CHECK | options, compiled_->match, compiled_->context);
  };
  int result = match(0);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = match(PCRE2_NO_JIT);
  if (result == PCRE2_ERROR_NOMATCH) return false;
  if (result < 0)
    throw Error(ErrorCode::bad_data,
                fmt::format("a regular expression backtracks too much on {}: {}", quote(text_, 60),
                            pcre_message(result)));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(compiled_->match);
  next_ = bounds[1];
  if (bounds[0] == bounds[1])
    next_ += std::max<std::size_t>(skip_characters(text_.substr(next_), 1), 1);
  return true;
}

int Regex::groups() const {
  return static_cast<int>(pcre2_get_ovector_count(compiled_->match)) - 1;
}

std::optional<std::string_view> Regex::group(int number) const {
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(compiled_->match) + 2 * number;
  if (bounds[0] == PCRE2_UNSET) return {};
  return text_.substr(bounds[0], bounds[1] - bounds[0]);
}

int Regex::take_group(std::string_view& replacement) const {
  if (const std::size_t end = replacement.find('}');
      replacement.starts_with('{') && end != std::string_view::npos) {
    const std::string name(replacement.substr(1, end - 1));
    replacement.remove_prefix(end + 1);
    return pcre2_substring_number_from_name(compiled_->code,
                                            reinterpret_cast<PCRE2_SPTR>(name.c_str()));
  }
  int number = -1;
  // Java takes as many digits as still name a group.
  while (!replacement.empty() && is_ascii_digit(replacement[0])) {
    const int longer = std::max(number, 0) * 10 + (replacement[0] - '0');
    if (longer > groups()) break;
    number = longer;
    replacement.remove_prefix(1);
  }
  return number;
}

void Regex::append_replacement(std::string& out, std::string_view replacement) const {
  for (std::size_t at = 0; (at = replacement.find_first_of("\\$")) != std::string_view::npos;) {
    out += replacement.substr(0, at);
    const char sign = replacement[at];
    replacement.remove_prefix(at + 1);
    if (replacement.empty()) refuse_replacement("ends too early");
    if (sign == '\\') {
      out += take_character(replacement);
      continue;
    }
    const int number = take_group(replacement);
    if (number < 0) refuse_replacement("names a group that the pattern lacks");
    out += group(number).value_or("");
  }
  out += replacement;
}

}  // namespace faro::sql::dialect
