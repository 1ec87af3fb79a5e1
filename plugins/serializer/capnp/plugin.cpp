#include "faro/kit/plugin.h"

#include "decoder.h"
#include "encoder.h"

namespace faro::capn {
namespace {

struct Capnp {
  static constexpr kit::Info kInfo{.name = "capnp",
                                   .summary = "Cap'n Proto messages, for other languages"};
  static constexpr std::uint32_t kFlags = FARO_SERIALIZER_RELOCATABLE;
  static constexpr std::string_view kHeader{};
  using Plan = capn::Plan;
  using Encoder = capn::Encoder;
  using Decoder = capn::Decoder;
};

}  // namespace
}  // namespace faro::capn

FARO_PLUGIN(faro::kit::serializer<faro::capn::Capnp>());
