#pragma once

#include <optional>
#include <string_view>

#include "faro/base/buffer.h"

namespace faro::sql {

/// What a JsonCursor throws.
struct JsonSyntax {
  const char* at;
  const char* fault;
};

/// Walks through JSON. As in Spark, strings may be in single quotes, and NaN and Infinity are
/// numbers. Numbers stay text, since a double would not hold a decimal.
class JsonCursor {
 public:
  enum class Token : std::uint8_t { object, array, string, number, boolean, null };

  /// The text is a whole value, or a line's end follows it, which stops a scan.
  void start(std::string_view text);

  const char* position() const { return at_; }
  /// Skips white space.
  bool at_end();
  /// What the next value is.
  Token peek();

  /// Without its escapes. It is valid until the next string is taken.
  std::string_view take_string();
  /// A number, true, false or null.
  std::string_view take_word();
  /// Any value, as it is written.
  std::string_view take_value();

  /// Calls `take` with the key of each member, which it needs to take the value of.
  template <class Take>
  void take_members(const Take& take) {
    for (bool more = open('}'); more; more = go_on('}')) take(take_key());
  }
  /// Calls `take` before each element.
  template <class Take>
  void take_elements(const Take& take) {
    for (bool more = open(']'); more; more = go_on(']')) take();
  }

  [[noreturn]] void fail(const char* fault) const;

 private:
  bool open(char closing);
  bool go_on(char closing);
  std::string_view take_key();
  void take_escape();
  unsigned take_unit();

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  int depth_ = 0;
  Buffer unescaped_;
};

void append_json_string(Buffer& out, std::string_view text);
void append_base64(Buffer& out, std::string_view bytes);
/// Returns false unless the text is Base64.
bool append_from_base64(Buffer& out, std::string_view text);

}  // namespace faro::sql
