#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "formats/text/time_text.h"
#include "functions/casts.h"
#include "functions/scalar/values.h"
#include "functions/table.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

// A format of to_number and to_char, such as "S$9,999.00".
class NumberFormat {
 public:
  explicit NumberFormat(std::string_view format) {
    TimeText in{format};
    const auto take_sign = [&] {
      return in.take_word("S") ? 'S' : in.take_word("MI") ? 'M' : '\0';
    };
    sign_before_ = take_sign();
    has_dollar_ = in.take('$');
    do {
      groups_.emplace_back(take_digits(in));
      whole_ += static_cast<int>(groups_.back().size());
    } while (in.take(',') || in.take_word("G"));
    if (in.take('.') || in.take_word("D")) scale_ = static_cast<int>(take_digits(in).size());
    const bool is_cut =
        scale_ == 0 && !format.substr(0, format.size() - in.rest.size()).ends_with(groups_.back());
    if (sign_before_ == 0) sign_after_ = in.take_word("PR") ? 'P' : take_sign();
    if (!in.rest.empty() || is_cut || std::ranges::any_of(groups_, &std::string::empty) ||
        whole_ + scale_ > 38)
      refuse(fmt::format("[INVALID_FORMAT] the format {} is not like 'S$9,999.00' or '000MI'",
                         quote(format)));
  }

  DataType type() const { return DataType::decimal(whole_ + scale_, scale_); }

  /// Appends the number as DuckDB reads it, and returns whether the text matches.
  bool read(std::string_view text, std::string& out) const {
    TimeText in{text};
    const bool has_bracket = sign_after_ == 'P' && in.take('<');
    bool negative = take_minus(in, sign_before_);
    if (has_dollar_ && !in.take('$')) return false;
    const std::string_view whole = in.rest.substr(0, in.rest.find_first_not_of("0123456789, "));
    in.rest.remove_prefix(whole.size());
    if (!has_groups(whole)) return false;
    std::ranges::copy_if(whole, std::back_inserter(out), is_ascii_digit);
    const std::size_t point = out.size();
    if (scale_ > 0 && in.take('.')) {
      for (; !in.rest.empty() && (is_ascii_digit(in.rest[0]) || in.rest[0] == ' ');
           in.rest.remove_prefix(1))
        out += trim(in.rest.substr(0, 1));
    }
    negative = negative || take_minus(in, sign_after_) || has_bracket;
    if ((has_bracket && !in.take('>')) || !in.rest.empty() || out.empty() ||
        out.size() - point > static_cast<std::size_t>(scale_))
      return false;
    out.insert(point, ".").insert(0, negative ? "-0" : "0");
    return true;
  }

  std::string& write(const Digits& value, std::string& out) const {
    const bool overflows = value.whole_digits() > whole_ || value.fraction_digits() > scale_;
    if (sign_after_ == 'P' && value.negative()) out += '<';
    out += sign_text(value, sign_before_);
    if (has_dollar_) out += '$';
    write_whole(value, overflows, out);
    if (scale_ > 0 && out.ends_with(' ')) out.back() = '0';
    if (scale_ > 0) out += '.';
    for (int power = -1; power >= -scale_; --power)
      out += overflows ? '#' : static_cast<char>('0' + value.at(power));
    const std::string_view sign = sign_text(value, sign_after_);
    return out.insert(trim(sign).empty() ? out.size() : out.find_last_not_of(' ') + 1, sign);
  }

 private:
  static std::string_view take_digits(TimeText& in) {
    const std::string_view digits = in.rest.substr(0, in.rest.find_first_not_of("09"));
    in.rest.remove_prefix(digits.size());
    return digits;
  }
  static bool take_minus(TimeText& in, char sign) {
    return (sign == 'M' || (sign == 'S' && !in.take('+'))) && in.take('-');
  }
  static std::string_view sign_text(const Digits& value, char sign) {
    if (sign == 'P') return value.negative() ? ">" : "  ";
    return sign == 0 ? "" : value.negative() ? "-" : sign == 'S' ? "+" : " ";
  }

  // A group that starts with 0 needs all its digits.
  bool has_groups(std::string_view whole) const {
    if (std::ranges::count(whole, ',') >= std::ssize(groups_)) return false;
    for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
      const std::size_t start = whole.rfind(',') + 1;
      const auto size = std::ranges::count_if(whole.substr(start), is_ascii_digit);
      if (group->starts_with('0') ? size != std::ssize(*group) : size > std::ssize(*group))
        return false;
      whole = whole.substr(0, start == 0 ? 0 : start - 1);
    }
    return true;
  }

  void write_whole(const Digits& value, bool overflows, std::string& out) const {
    // A sign stays next to the digits.
    const auto add_space = [&] {
      out.insert(out.size() - (!out.empty() && out.find_last_of("<-+") == out.size() - 1 ? 1 : 0),
                 " ");
    };
    int power = whole_;
    for (const std::string& group : groups_) {
      if (power < whole_)
        !out.empty() && is_ascii_digit(out.back()) ? out.push_back(',') : add_space();
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (--power < value.whole_digits() || group.starts_with('0') || overflows) {
          out += overflows ? '#' : static_cast<char>('0' + value.at(power));
        } else {
          add_space();
        }
      }
    }
  }

  char sign_before_ = 0;  // S, M for MI, or P for PR.
  char sign_after_ = 0;
  bool has_dollar_ = false;
  std::vector<std::string> groups_;
  int whole_ = 0;
  int scale_ = 0;
};

constexpr Function kNumberFormatRows[]{
    {"to_number try_to_number",
     "string string!",
     {},
     {},
     [](Call& call) {
       return fill_as("faro_$f($*)", call, NumberFormat(*call.arguments[1].literal).type());
     }},
    {"to_char to_varchar",
     "number~ string!",
     {},
     {},
     [](Call& call) {
       const Term& value = call.arguments[0];
       if (is_real(value.type)) refuse_argument(call, 0, "an integer or a decimal");
       NumberFormat(*call.arguments[1].literal).type();
       return fill("faro_to_char($*)", call, Kind::string);
     }},
};

constexpr Native kNumberFormatNativeRows[]{
    {"to_number", "string string", "string",
     [](NativeRow& row) {
       std::string& out = row.buffer();
       if (row.compiled<NumberFormat>(1).read(row.text(0), out)) return row.give_text(out);
       row.fail(fmt::format("[INVALID_FORMAT.MISMATCH_INPUT] {} does not match the format {}",
                            quote(row.text(0), 80), quote(row.text(1))));
     },
     kHasTry},
    {"to_char", "any string", "string",
     [](NativeRow& row) {
       row.give_text(row.compiled<NumberFormat>(1).write(digits_of(row, 0), row.buffer()));
     }},
};

}  // namespace

extern const Group kNumberFormats{"Formats", Role::scalar, kNumberFormatRows};
extern const Natives kNumberFormatNatives{kNumberFormatNativeRows};

}  // namespace faro::sql::dialect
