#pragma once

#include "formats/cells.h"
#include "formats/text/times.h"

namespace faro::sql {

/// How a file counts early days. faro and Spark use the Gregorian calendar for all of them, and
/// Java's old classes the Julian one before 1582, with other offsets for the zones before 1900.
class Calendar {
 public:
  enum class Kind : std::uint8_t { gregorian, hybrid, unknown };

  /// `zone` is the writer's.
  explicit Calendar(Kind kind, std::string_view zone = {});

  /// Each puts what has the same year, month, day and time, or throws if that is not certain.
  void put_date(CellWriter& out, std::size_t row, std::int64_t days) const {
    out.put_date(row, kind_ == Kind::gregorian || days >= kReform ? days : early_date(out, days));
  }
  void put_timestamp(CellWriter& out, std::size_t row, Int128 micros) const {
    const bool is_certain = kind_ == Kind::gregorian || micros >= kYear1900;
    out.put_timestamp(row, is_certain ? micros : early_timestamp(out, micros));
  }

  /// For a file of the hybrid calendar. Each throws for a value that it cannot hold for certain.
  static std::int64_t hybrid_date(const CellReader& in, std::size_t row);
  static std::int64_t hybrid_timestamp(const CellReader& in, std::size_t row);

 private:
  static constexpr std::int64_t kReform = -141'427;  // 1582-10-15
  static constexpr std::int64_t kYear1900 = -2'208'988'800 * kMicrosPerSecond;

  std::int64_t early_date(const CellWriter& out, std::int64_t days) const;
  Int128 early_timestamp(const CellWriter& out, Int128 micros) const;

  Kind kind_;
  bool is_utc_;
};

}  // namespace faro::sql
