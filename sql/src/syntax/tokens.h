#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/error.h"
#include "faro/sql/types.h"

namespace faro::sql::dialect {

/// A stretch of the user's text, which outlives it.
struct Place {
  std::string_view text;  ///< The whole statement.
  std::size_t start = 0;
  std::size_t end = 0;

  std::string_view spelling() const { return text.substr(start, end - start); }
};

/// An error that names its place already.
struct PlacedError : Error {
  explicit PlacedError(const std::string& message) : Error(ErrorCode::invalid_argument, message) {}
};

/// Throws a PlacedError, with the place's line and column, and shows that line.
[[noreturn]] void refuse_at(const Place& place, std::string_view message);

struct Token {
  enum class Kind : std::uint8_t {
    end,
    word,
    name,  ///< In backticks.
    string,
    number,    ///< With its suffix, such as 1.5D.
    symbol,    ///< An operator or a punctuation mark. >> is two, since it may end two types.
    unclosed,  ///< A quote or a comment that lasts to the end.
  };

  Kind kind = Kind::end;
  Place place;

  /// Whether it is this keyword, in any case, or this symbol.
  bool is(std::string_view keyword) const;
  /// The same for any of several, given with spaces between them.
  bool is_one_of(std::string_view keywords) const;
  bool is_name() const { return kind == Kind::word || kind == Kind::name; }
  /// Without its quotes and escapes.
  std::string value() const;
};

/// The token at `at`, after any spaces, comments and hints. Moves `at` past it.
Token take_token(std::string_view text, std::size_t& at);

/// A cursor over the tokens of one statement in Spark's dialect. What it does not find, it refuses
/// at its place.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  /// Takes these keywords or symbols, given with spaces between them, if they all come next.
  bool accept(std::string_view words);
  void expect(std::string_view words);
  void expect_end() const;
  /// From the start of that token to the end of the last one taken.
  Place since(const Token& first) const;
  /// Says that it wanted this, and what it found.
  [[noreturn]] void refuse(std::string_view wanted) const;

  /// In WITH ... INSERT, the tables belong to the query at the end. The first call skips them, if
  /// the statement is such. The second puts them before what comes next.
  void set_with_aside();
  void bring_with_back();

  std::string name();
  /// Names with dots between them.
  std::vector<std::string> qualified_name();
  /// Strings that follow one another are one.
  std::string string();
  int whole_number();
  /// CHAR(n) and VARCHAR(n) are refused, except in a cast, where Spark takes them as STRING.
  DataType type(bool in_cast = false);

 private:
  DataType nested_type(bool in_cast, std::size_t depth);
  DataType record_type(bool in_cast, std::size_t depth);

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t aside_ = 0;  ///< So many of the first tokens are set aside.
};

}  // namespace faro::sql::dialect
