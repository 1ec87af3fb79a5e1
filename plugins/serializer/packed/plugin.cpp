#include "faro/kit/plugin.h"

#include "decoder.h"
#include "encoder.h"

namespace faro::packed {
namespace {

struct Packed {
  static constexpr kit::Info kInfo{.name = "packed",
                                   .summary = "faro's own format, close to memcpy"};
  static constexpr std::uint32_t kFlags = FARO_SERIALIZER_RELOCATABLE;
  static constexpr std::string_view kHeader{};
  using Plan = packed::Plan;
  using Encoder = packed::Encoder;
  using Decoder = packed::Decoder;
};

}  // namespace
}  // namespace faro::packed

FARO_PLUGIN(faro::kit::serializer<faro::packed::Packed>());
