#pragma once

#include "formats/format.h"
#include "formats/text/column_filler.h"
#include "formats/text/numbers.h"
#include "formats/text/time_zone.h"
#include "formats/text/times.h"

namespace faro::sql {

/// The options for dates and times, which reading and writing share.
struct TimeOptions {
  TimeOptions(const Options& options, const FormatContext& context);

  /// Throws for a bad pattern.
  static std::optional<TimePattern> pattern(const Options& options, DataType::Kind kind);
  static std::string_view option_name(DataType::Kind kind);

  std::optional<TimePattern> date;
  std::optional<TimePattern> timestamp;
  std::optional<TimePattern> timestamp_ntz;
  TimeZone zone;
};

/// Makes values of texts, as the options spell them.
class ValueParser {
 public:
  ValueParser(const Options& options, const FormatContext& context);

  /// For a column that is not nested. Returns false, and sets nothing, if the text does not fit.
  bool parse(std::string_view text, ColumnFiller& column, std::size_t row);
  /// Says that a text does not fit, and what to do.
  std::string misfit(std::string_view text, const DataType& type) const;

  /// A number without groups and with a point. It is valid until the next call.
  std::string_view respelled(std::string_view text);
  /// `kind` is that of a date or a timestamp.
  std::optional<Moment> moment(std::string_view text, DataType::Kind kind) const;

 private:
  template <class Integer>
  bool parse_integer(std::string_view text, ColumnFiller& column, std::size_t row);
  template <class Real>
  bool parse_real(std::string_view text, ColumnFiller& column, std::size_t row);
  bool parse_decimal(std::string_view text, ColumnFiller& column, std::size_t row);
  bool parse_time(std::string_view text, ColumnFiller& column, std::size_t row);

  TimeOptions times_;
  DateOrder order_;
  char point_;  // 0 for a point, and no groups.
  // A type that was inferred takes only what would have been inferred as such.
  bool inferred_;
  std::vector<std::pair<std::string, std::string_view>> non_finite_;
  NumberText room_{};
};

}  // namespace faro::sql
