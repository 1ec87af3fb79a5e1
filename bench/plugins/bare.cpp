#include "bare.h"

#include <benchmark/benchmark.h>
#include <lz4.h>
#include <lzf.h>
#include <snappy.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace faro::bench {
namespace {

char* chars(std::uint8_t* bytes) { return reinterpret_cast<char*>(bytes); }

std::size_t copy(ByteView from, std::uint8_t* to) {
  std::memcpy(to, from.data(), from.size());
  return from.size();
}

// A block that lz4 or lzf cannot shrink is stored as it is, so its size tells.
constexpr Bare kLz4{
    "lz4",
    [](ByteView raw, std::uint8_t* to) {
      const auto size = static_cast<int>(raw.size());
      const int stored =
          LZ4_compress_default(as_text(raw).data(), chars(to), size, LZ4_COMPRESSBOUND(size));
      benchmark::DoNotOptimize(XXH32(raw.data(), raw.size(), 0));
      return stored < size ? static_cast<std::size_t>(stored) : copy(raw, to);
    },
    [](ByteView stored, MutableByteView raw) {
      if (stored.size() == raw.size()) {
        copy(stored, raw.data());
      } else {
        LZ4_decompress_safe(as_text(stored).data(), chars(raw.data()),
                            static_cast<int>(stored.size()), static_cast<int>(raw.size()));
      }
      benchmark::DoNotOptimize(XXH32(raw.data(), raw.size(), 0));
    }};

constexpr Bare kLzf{"lzf",
                    [](ByteView raw, std::uint8_t* to) {
                      const auto size = static_cast<unsigned>(raw.size());
                      const std::size_t stored = lzf_compress(raw.data(), size, to, size - 3);
                      return stored > 0 ? stored : copy(raw, to);
                    },
                    [](ByteView stored, MutableByteView raw) {
                      if (stored.size() == raw.size()) {
                        copy(stored, raw.data());
                      } else {
                        lzf_decompress(stored.data(), static_cast<unsigned>(stored.size()),
                                       raw.data(), static_cast<unsigned>(raw.size()));
                      }
                    }};

constexpr Bare kSnappy{"snappy",
                       [](ByteView raw, std::uint8_t* to) {
                         std::size_t stored = 0;
                         snappy::RawCompress(as_text(raw).data(), raw.size(), chars(to), &stored);
                         return stored;
                       },
                       [](ByteView stored, MutableByteView raw) {
                         snappy::RawUncompress(as_text(stored).data(), stored.size(),
                                               chars(raw.data()));
                       }};

constexpr Bare kZstd{"zstd",
                     [](ByteView raw, std::uint8_t* to) {
                       static ZSTD_CCtx* context = ZSTD_createCCtx();
                       return ZSTD_compressCCtx(context, to, ZSTD_compressBound(raw.size()),
                                                raw.data(), raw.size(), 1);
                     },
                     [](ByteView stored, MutableByteView raw) {
                       static ZSTD_DCtx* context = ZSTD_createDCtx();
                       ZSTD_decompressDCtx(context, raw.data(), raw.size(), stored.data(),
                                           stored.size());
                     }};

constexpr Bare kNone{"none", copy,
                     [](ByteView stored, MutableByteView raw) { copy(stored, raw.data()); }};

constexpr std::array kAll{kLz4, kLzf, kSnappy, kZstd, kNone};

}  // namespace

const Bare* find_bare(std::string_view codec) {
  const auto* found = std::ranges::find(kAll, codec, &Bare::codec);
  return found == kAll.end() ? nullptr : found;
}

}  // namespace faro::bench
