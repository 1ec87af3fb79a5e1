#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faro/sql/types.h"
#include "formats/text/json_cursor.h"

namespace faro::sql::dialect {

/// Reads the JSON of one value as Spark's functions do. It throws JsonSyntax for what they take as
/// malformed, and an Error for JSON that is nested deeper than faro reads.
class JsonReader : public JsonCursor {
 public:
  enum class Syntax : std::uint8_t {
    paths,   ///< Strings may have control characters.
    values,  ///< NaN and Infinity are numbers.
  };

  /// It keeps a copy of the text.
  void load(std::string_view text, Syntax syntax);

  /// A number, true, false or null.
  std::string_view take_checked_word();
  void skip();
  /// Takes a value and writes it without spaces, and with its numbers as Java prints them.
  void copy(Buffer& out);

  template <class Take>
  void each_member(const Take& take) {
    descend();
    take_members(take);
    --nesting_;
  }
  template <class Take>
  void each_element(const Take& take) {
    descend();
    take_elements(take);
    --nesting_;
  }

  /// Whether `copy` writes a character beyond U+FFFF as two escapes. Spark mostly does.
  bool escapes_pairs = true;

 private:
  void descend();
  void mend_strings(std::string_view text);
  void copy_string(Buffer& out, std::string_view text) const;

  std::string text_;
  Syntax syntax_ = Syntax::paths;
  int nesting_ = 0;
};

bool is_json_integer(std::string_view word);
/// Ends an array or an object, each of whose parts has a comma after it.
void close_json(Buffer& out, char closing);

/// A path of get_json_object, such as $.a[0]['b'][*].
class JsonPath {
 public:
  /// A malformed path finds nothing.
  explicit JsonPath(std::string_view text);

  /// Takes a value off the reader, and says whether it has written something of it to `out`.
  bool find(JsonReader& reader, Buffer& out) const;

 private:
  struct Step {
    std::string name{};       // A member's.
    std::int64_t index = -1;  // An element's. With neither, it is all elements.

    bool is_wildcard() const { return name.empty() && index < 0; }
  };
  class Walk;

  bool take_step(std::string_view& text);

  std::vector<Step> steps_;
  bool valid_ = false;
};

/// The type that schema_of_json gives. Throws for malformed JSON.
DataType infer_json_type(std::string_view text);

}  // namespace faro::sql::dialect
