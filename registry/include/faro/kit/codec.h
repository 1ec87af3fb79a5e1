#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/codec.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"
#include "faro/kit/output.h"

namespace faro::kit {

/// What a compressor does after it has taken its input.
enum class Then : std::uint8_t { go_on = FARO_CONTINUE, flush = FARO_FLUSH, end = FARO_END };

/// The table of a codec whose functions mean what those of faro_codec do:
///
///     struct Example {
///       static constexpr Info kInfo{...};
///       static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
///       static constexpr std::string_view kMagic = "EX";
///       static std::size_t block_size(Settings);
///       struct Compressor {
///         explicit Compressor(Settings);
///         void compress(ByteView input, Then then, Output out);
///       };
///       struct Decompressor {
///         explicit Decompressor(Settings);
///         // `consumed` starts at 0, and must be right when it throws too.
///         void decompress(ByteView input, std::size_t& consumed, std::size_t enough, Output out);
///         void finish();
///       };
///     };
template <class Codec>
const faro_codec* codec() {
  using Compressor = typename Codec::Compressor;
  using Decompressor = typename Codec::Decompressor;
  static const faro_codec table{
      .struct_size = sizeof(faro_codec),
      .info = detail::info_of<Codec>(),
      .flags = Codec::kFlags,
      .magic = as_bytes(Codec::kMagic).data(),
      .magic_size = Codec::kMagic.size(),
      .open_compressor =
          [](const faro_settings* settings, void** state, faro_error* error) {
            return guard(error, [&] { *state = new Compressor(Settings(settings)); });
          },
      .compress =
          [](void* state, const std::uint8_t* input, std::size_t size, std::int32_t then,
             faro_buffer* out, faro_error* error) {
            return guard(error, [&] {
              static_cast<Compressor*>(state)->compress({input, size}, static_cast<Then>(then),
                                                        Output(out));
            });
          },
      .close_compressor = [](void* state) { delete static_cast<Compressor*>(state); },
      .open_decompressor =
          [](const faro_settings* settings, void** state, faro_error* error) {
            return guard(error, [&] { *state = new Decompressor(Settings(settings)); });
          },
      .decompress =
          [](void* state, const std::uint8_t* input, std::size_t size, std::size_t* consumed,
             std::size_t enough, faro_buffer* out, faro_error* error) {
            *consumed = 0;
            return guard(error, [&] {
              static_cast<Decompressor*>(state)->decompress({input, size}, *consumed, enough,
                                                            Output(out));
            });
          },
      .finish =
          [](void* state, faro_error* error) {
            return guard(error, [&] { static_cast<Decompressor*>(state)->finish(); });
          },
      .close_decompressor = [](void* state) { delete static_cast<Decompressor*>(state); },
      .block_size = [](const faro_settings* settings) -> std::size_t {
        return Codec::block_size(Settings(settings));
      }};
  return &table;
}

}  // namespace faro::kit
