#include <algorithm>

#include "faro/kit/codec.h"
#include "faro/kit/plugin.h"

namespace faro::codec {
namespace {

struct None {
  static constexpr kit::Info kInfo{.name = "none", .summary = "The bytes as they are"};
  static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
  static constexpr std::string_view kMagic{};

  static std::size_t block_size(kit::Settings /*settings*/) { return 32 * kKiB; }

  struct Compressor {
    explicit Compressor(kit::Settings /*settings*/) {}
    static void compress(ByteView input, kit::Then /*then*/, kit::Output out) { out.append(input); }
  };

  struct Decompressor {
    explicit Decompressor(kit::Settings /*settings*/) {}
    static void decompress(ByteView input, std::size_t& consumed, std::size_t enough,
                           kit::Output out) {
      consumed = std::min(input.size(), enough);
      out.append(input.first(consumed));
    }
    void finish() {}
  };
};

}  // namespace
}  // namespace faro::codec

FARO_PLUGIN(faro::kit::codec<faro::codec::None>());
