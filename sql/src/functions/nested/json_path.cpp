#include <algorithm>
#include <charconv>
#include <span>

#include "functions/nested/json_text.h"

namespace faro::sql::dialect {

// One pass over a value. What it writes follows Spark, which follows Hive: a wildcard with one
// match gives no array, unless it is inside another, and two wildcards in a row flatten.
class JsonPath::Walk {
 public:
  enum class Style : std::uint8_t { bare, quoted, flat };
  using Steps = std::span<const Step>;

  Walk(JsonReader& reader, Buffer& out) : reader_(reader), out_(out) {}

  bool value(Steps steps, Style style) {
    const JsonCursor::Token token = reader_.peek();
    if (steps.empty()) return leaf(token, style);
    if (token != (steps[0].name.empty() ? JsonCursor::Token::array : JsonCursor::Token::object)) {
      reader_.skip();
      return false;
    }
    if (token == JsonCursor::Token::object) return member(steps, style);
    const bool wildcard_follows = steps.size() > 1 && steps[1].is_wildcard();
    if (!steps[0].is_wildcard()) return element(steps, wildcard_follows ? Style::quoted : style);
    if (wildcard_follows) return as_array(steps.subspan(2), Style::flat) > 0;
    if (style == Style::quoted) return as_array(steps.subspan(1), style) > 0;
    return as_array_if_several(steps.subspan(1), style == Style::bare ? Style::quoted : style);
  }

 private:
  void separate() {
    if (out_.size() > 0 && !as_text(out_.view()).ends_with('[')) out_.append_le(',');
  }

  std::size_t elements(Steps steps, Style style) {
    std::size_t matches = 0;
    reader_.each_element([&] { matches += value(steps, style) ? 1 : 0; });
    return matches;
  }

  bool leaf(JsonCursor::Token token, Style style) {
    if (token == JsonCursor::Token::array && style == Style::flat) return elements({}, style) > 0;
    if (token == JsonCursor::Token::string && style == Style::bare) {
      out_.append(as_bytes(reader_.take_string()));
    } else {
      separate();
      reader_.copy(out_);
    }
    return true;
  }

  bool member(Steps steps, Style style) {
    bool found = false;
    reader_.each_member([&](std::string_view key) {
      if (found || key != steps[0].name || reader_.peek() == JsonCursor::Token::null)
        return reader_.skip();
      found = value(steps.subspan(1), style);
    });
    return found;
  }

  bool element(Steps steps, Style style) {
    bool found = false;
    std::int64_t index = 0;
    reader_.each_element([&] {
      if (index++ != steps[0].index) return reader_.skip();
      found = value(steps.subspan(1), style);
    });
    return found;
  }

  std::size_t as_array(Steps steps, Style style) {
    separate();
    out_.append_le('[');
    const std::size_t matches = elements(steps, style);
    out_.append_le(']');
    return matches;
  }

  bool as_array_if_several(Steps steps, Style style) {
    const std::size_t start = out_.size();
    const bool escaped = std::exchange(reader_.escapes_pairs, false);
    const std::size_t matches = as_array(steps, style);
    reader_.escapes_pairs = escaped;
    if (matches == 0) out_.resize(start);
    if (matches == 1) {
      std::uint8_t* const end = out_.data() + out_.size();
      std::shift_left(std::find(out_.data() + start, end, '['), end, 1);
      out_.resize(out_.size() - 2);
    }
    return matches > 0;
  }

  JsonReader& reader_;
  Buffer& out_;
};

JsonPath::JsonPath(std::string_view text) {
  if (!text.starts_with('$')) return;
  for (text.remove_prefix(1); !text.empty();) {
    if (!take_step(text)) return;
  }
  valid_ = true;
}

bool JsonPath::take_step(std::string_view& text) {
  const auto take = [&](std::string_view mark) {
    if (!text.starts_with(mark)) return false;
    text.remove_prefix(mark.size());
    return true;
  };
  const auto take_until = [&](std::string_view ends) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    const std::string_view part = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(part.size());
    return part;
  };
  Step& step = steps_.emplace_back();
  // Spark finds nothing for the wildcard of members.
  if (take(".*") || take("['*']")) return false;
  if (take("[*]")) return true;
  if (take(".")) {
    step.name = take_until(".[");
    return !step.name.empty();
  }
  if (take("['")) {
    step.name = take_until("'");
    return !step.name.empty() && take("']");
  }
  if (!take("[")) return false;
  const std::string_view digits = take_until("]");
  return std::from_chars(digits.begin(), digits.end(), step.index).ptr == digits.end() &&
         step.index >= 0 && take("]");
}

bool JsonPath::find(JsonReader& reader, Buffer& out) const {
  return valid_ && Walk(reader, out).value(steps_, Walk::Style::bare);
}

}  // namespace faro::sql::dialect
