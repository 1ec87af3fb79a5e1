#pragma once

#include <compare>
#include <cstdint>

#pragma GCC visibility push(default)

namespace faro {

/// A number that cannot be mixed up with one of another `Tag`.
template <class Tag, class Number = std::uint32_t>
struct Id {
  Number value{};

  constexpr Id() = default;
  constexpr explicit Id(Number number) : value(number) {}
  friend constexpr auto operator<=>(Id, Id) = default;
};

}  // namespace faro

#pragma GCC visibility pop
