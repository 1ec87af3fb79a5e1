#include "faro/shuffle/map_status.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace faro {
namespace {

constexpr double kStep = 1.1;

}  // namespace

std::uint8_t pack_size(std::uint64_t size) {
  if (size == 0) return 0;
  const double steps = std::ceil(std::log(static_cast<double>(size)) / std::log(kStep));
  return static_cast<std::uint8_t>(std::clamp(steps, 1.0, 255.0));
}

std::uint64_t unpack_size(std::uint8_t packed) {
  return packed == 0 ? 0 : static_cast<std::uint64_t>(std::pow(kStep, packed));
}

LostMapOutput::LostMapOutput(OutputId output, std::uint32_t map, const std::string& cause)
    : Error(ErrorCode::fetch_failed, fmt::format("lost the output of map {} of shuffle {}: {}", map,
                                                 output.shuffle.value, cause)),
      output_(output),
      map_(map) {}

}  // namespace faro
