#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#pragma GCC visibility push(default)

namespace faro {
namespace detail {

/// A bit for each of the first 64 bytes that is ASCII white space or lies beyond `size`.
std::uint64_t find_spaces(const char* text, std::size_t size);

}  // namespace detail

/// Calls `visit` with each run of bytes between ASCII white space.
template <class Visit>
void for_each_word(std::string_view text, Visit&& visit) {
  const char* const end = text.data() + text.size();
  const char* open = nullptr;  // The start of a word that the last 64 bytes did not end.
  for (std::size_t offset = 0; offset < text.size(); offset += 64) {
    const char* const block = text.data() + offset;
    const std::uint64_t spaces = detail::find_spaces(block, text.size() - offset);
    const std::uint64_t after_space = spaces << 1 | (open == nullptr ? 1 : 0);
    std::uint64_t starts = ~spaces & after_space;
    for (std::uint64_t ends = spaces & ~after_space; ends != 0; ends &= ends - 1) {
      const char* start = open;
      if (start == nullptr) {
        start = block + std::countr_zero(starts);
        starts &= starts - 1;
      }
      open = nullptr;
      visit(std::string_view(start, block + std::countr_zero(ends)));
    }
    if (starts != 0) open = block + std::countr_zero(starts);
  }
  if (open != nullptr) visit(std::string_view(open, end));
}

}  // namespace faro

#pragma GCC visibility pop
