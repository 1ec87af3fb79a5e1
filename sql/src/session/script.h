#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "session/load.h"

namespace faro::sql {

// Scripts, and the little of DuckDB's dialect that faro reads itself. DuckDB parses the rest.

struct Token {
  enum class Kind : std::uint8_t {
    end,
    word,
    name,  ///< In double quotes or backticks.
    string,
    symbol,    ///< Any other single character.
    unclosed,  ///< A quote or a comment that lasts to the end.
  };

  Kind kind = Kind::end;
  std::string_view spelling;

  /// Whether it is this keyword, in any case, or this symbol.
  bool is(std::string_view keyword) const;
  /// Without its quotes.
  std::string value() const;
};

/// Takes the next token off the front, and the spaces and comments before it.
Token take_token(std::string_view& text);

/// Takes the next statement and its semicolon off the front, if there is a semicolon. Ask the
/// session for its dialect each time, since a statement may change it.
std::optional<std::string_view> take_statement(std::string_view& script, Dialect dialect);

/// From its first token to its last, so it is empty if there are only comments.
std::string_view bare_statement(std::string_view statement);

struct FileView {
  std::string name;
  bool replace = false;
  ReadRequest files;
};

/// Reads `CREATE [OR REPLACE] [TEMP] VIEW name [(schema)] USING format OPTIONS (key value, ...)`.
/// Returns nothing for any other statement.
std::optional<FileView> parse_file_view(std::string_view statement);

}  // namespace faro::sql
