#pragma once

#include <chrono>
#include <cstdint>
#include <ratio>

#include "faro/serde/record.h"

#pragma GCC visibility push(default)

/// Makes std::chrono's `sys_days`, `sys_time`, `local_days` and `local_time` records, in units from
/// days to nanoseconds.
namespace faro {
namespace detail {

// Each stand-in counts from 1970. Untyped code tells them apart by their names.
#define FARO_DETAIL_TICKS(Name) \
  struct Name {                 \
    std::int64_t ticks;         \
  };                            \
  FARO_RECORD(Name, "io.faro.time." #Name, ticks)
FARO_DETAIL_TICKS(EpochDays);
FARO_DETAIL_TICKS(InstantSeconds);
FARO_DETAIL_TICKS(InstantMillis);
FARO_DETAIL_TICKS(InstantMicros);
FARO_DETAIL_TICKS(InstantNanos);
FARO_DETAIL_TICKS(LocalSeconds);
FARO_DETAIL_TICKS(LocalMillis);
FARO_DETAIL_TICKS(LocalMicros);
FARO_DETAIL_TICKS(LocalNanos);
#undef FARO_DETAIL_TICKS

template <class Time, class Ticks, class Unit>
struct DescribeTime {
  using StandIn = Ticks;
  using Stored = std::chrono::duration<std::int64_t, Unit>;

  static StandIn to(const Time& time) { return {Stored(time.time_since_epoch()).count()}; }
  static Time from(StandIn stored) {
    const Time time(std::chrono::duration_cast<typename Time::duration>(Stored(stored.ticks)));
    if (to(time).ticks != stored.ticks)
      throw Error(ErrorCode::bad_data, "a time does not fit the unit of its std::chrono type");
    return time;
  }
};

template <class Time, class Instant, class Local, class Unit>
using DescribeByClock = DescribeTime<
    Time,
    std::conditional_t<std::same_as<typename Time::clock, std::chrono::local_t>, Local, Instant>,
    Unit>;

template <class Time>
auto describe_time() {
  using Period = typename Time::period;
  if constexpr (std::ratio_divide<Period, std::chrono::days::period>::den == 1) {
    return DescribeTime<Time, EpochDays, std::chrono::days::period>();
  } else if constexpr (Period::den == 1) {
    return DescribeByClock<Time, InstantSeconds, LocalSeconds, std::ratio<1>>();
  } else if constexpr (std::milli::den % Period::den == 0) {
    return DescribeByClock<Time, InstantMillis, LocalMillis, std::milli>();
  } else if constexpr (std::micro::den % Period::den == 0) {
    return DescribeByClock<Time, InstantMicros, LocalMicros, std::micro>();
  } else {
    return DescribeByClock<Time, InstantNanos, LocalNanos, std::nano>();
  }
}

}  // namespace detail

template <class Clock, std::integral Count, class Period>
  requires(std::same_as<Clock, std::chrono::system_clock> ||
           std::same_as<Clock, std::chrono::local_t>) &&
          (std::nano::den % Period::den == 0)
struct Describe<std::chrono::time_point<Clock, std::chrono::duration<Count, Period>>>
    : decltype(detail::describe_time<
               std::chrono::time_point<Clock, std::chrono::duration<Count, Period>>>()) {};

}  // namespace faro

#pragma GCC visibility pop
