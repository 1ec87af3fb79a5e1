#pragma once

#include <optional>

#include "formats/text/time_zone.h"
#include "formats/text/value_printer.h"
#include "session/state.h"

namespace faro::sql {

enum class Style : std::uint8_t {
  json,
  plain,  ///< For DuckDB's dialect: JSON for lists, maps and structs, and no quotes for the rest.
  spark,  ///< As Spark's cast to a string.
  hive,   ///< As Spark's Thrift server.
};

/// Spells the values that ResultColumns shows. One thread at a time uses it.
class Speller {
 public:
  /// The session outlives it.
  Speller(SessionState& session, const Schema& schema, Style style);

  /// A null is "null".
  void append(Buffer& out, const ColumnView& column, std::size_t row);

 private:
  void append_value(Buffer& out, const ColumnView& column, std::size_t row, bool quoted);
  void append_list(Buffer& out, const ColumnView& column, std::size_t row);
  void append_map(Buffer& out, const ColumnView& column, std::size_t row);
  void append_struct(Buffer& out, const ColumnView& column, std::size_t row);
  void append_string(Buffer& out, std::string_view text, bool quoted) const;
  void append_time(Buffer& out, const ColumnView& column, std::size_t row, bool quoted);
  template <class Real>
  void append_real(Buffer& out, Real number, bool quoted) const;

  bool is_sparks() const { return style_ == Style::spark || style_ == Style::hive; }

  Style style_;
  std::optional<TimeZone> zone_;
  Buffer scratch_;
  std::string time_;
};

}  // namespace faro::sql
