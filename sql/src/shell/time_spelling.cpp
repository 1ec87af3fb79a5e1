#include "shell/time_spelling.h"

#include <cstdlib>
#include <limits>

#include "functions/scalar/values.h"
#include "functions/text/interval_text.h"

namespace faro::sql {
namespace {

using dialect::append_padded;

void spell_clock(std::string& out, std::uint64_t seconds) {
  append_padded(out, seconds / 3600, 2);
  append_padded(out += ':', seconds / 60 % 60, 2);
  append_padded(out += ':', seconds % 60, 2);
}

template <class Number>
bool spell_infinity(std::string& out, Number value) {
  constexpr Number kInfinite = std::numeric_limits<Number>::max();
  if (value < kInfinite && value > -kInfinite) return false;
  out += value < 0 ? "-infinity" : "infinity";
  return true;
}

}  // namespace

void spell_date(std::string& out, std::int32_t days) {
  if (!spell_infinity(out, days)) dialect::append_date(out, days);
}

void spell_timestamp(std::string& out, std::int64_t micros, const TimestampForm& form) {
  if (spell_infinity(out, micros)) return;
  // DuckDB cannot be asked about the last days that it has.
  constexpr std::int64_t kFarSeconds = 100'000'000 * kSecondsPerDay;
  const std::int64_t instant = divide_down(micros, kMicrosPerSecond);
  const int offset =
      form.zone != nullptr && std::abs(instant) < kFarSeconds ? form.zone->offset_at(instant) : 0;
  const std::size_t start = out.size();
  dialect::append_timestamp(out, micros + offset * kMicrosPerSecond);
  out[out.find(' ', start)] = form.between;
  if (!form.with_offset) return;
  spell_clock(out += offset < 0 ? '-' : '+', std::abs(offset));
  while (out.ends_with(":00")) out.resize(out.size() - 3);
}

void spell_interval(std::string& out, const duckdb_interval& value, const DataType& type,
                    bool for_hive) {
  if (type.first_unit == DataType::Unit::none) {
    dialect::append_calendar_interval(out, value.months, value.days, value.micros);
    return;
  }
  const std::int64_t amount = type.is_year_month() ? value.months : dialect::micros_of(value);
  if (!for_hive) {
    dialect::append_interval(out, amount, type);
    return;
  }
  if (amount < 0) out += '-';
  const std::uint64_t size = amount < 0 ? 0 - static_cast<std::uint64_t>(amount) : amount;
  if (type.is_year_month()) {
    append_padded(out, size / 12, 1);
    append_padded(out += '-', size % 12, 1);
  } else {
    append_padded(out, size / kMicrosPerDay, 1);
    spell_clock(out += ' ', size % kMicrosPerDay / kMicrosPerSecond);
    append_padded(out += '.', size % kMicrosPerSecond * 1000, 9);
  }
}

}  // namespace faro::sql
