#include "formats/avro_codecs.h"

#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro::sql {
namespace {

constexpr std::array<std::string_view, 6> kAvroCodecNames{"null",      "deflate", "snappy",
                                                          "zstandard", "bzip2",   "xz"};

// Neither ISA-L nor libbz2 writes to its input.
template <class Byte>
Byte* codec_input(ByteView bytes) {
  return reinterpret_cast<Byte*>(const_cast<std::uint8_t*>(bytes.data()));
}

class StoredAvroBlock final : public ByteSource {
 public:
  explicit StoredAvroBlock(ByteView bytes) : rest_(bytes) {}

  bool read(Buffer& out) override {
    const ByteView step = rest_.first(std::min(rest_.size(), kTextStep));
    out.append(step);
    rest_ = rest_.subspan(step.size());
    return !step.empty();
  }

 private:
  ByteView rest_;
};

}  // namespace

AvroCodec::AvroCodec(std::string_view name, MemoryBudget& memory)
    : budget_(&memory), memory_(memory) {
  const auto* const found = std::ranges::find(kAvroCodecNames, name);
  if (found == kAvroCodecNames.end())
    throw Error(ErrorCode::unsupported, "it has the unknown Avro codec " + quote(name));
  kind_ = static_cast<Kind>(found - kAvroCodecNames.begin());
}

MutableByteView AvroCodec::room(std::size_t bytes) {
  const std::size_t size = out_.size() + bytes;
  if (size > 2 * kLargestAvroBlock || out_.size() > kLargestAvroBlock) {
    throw Error(ErrorCode::unsupported,
                "a block holds more than " + format_size(kLargestAvroBlock));
  }
  if (size > memory_.size()) memory_.require(size, "a block of an Avro file");
  return {out_.room(bytes), bytes};
}

ByteView AvroCodec::unpack(ByteView stored) {
  out_.clear();
  bool is_sound = false;
  switch (kind_) {
    case Kind::none: return stored;
    case Kind::snappy: is_sound = unpack_snappy(stored); break;
    case Kind::deflate: is_sound = unpack_deflate(stored); break;
    case Kind::xz: is_sound = unpack_xz(stored); break;
    default: is_sound = unpack_stream(stored);
  }
  if (!is_sound) {
    throw Error(ErrorCode::bad_data, fmt::format("its {} data is damaged",
                                                 kAvroCodecNames[static_cast<std::size_t>(kind_)]));
  }
  return out_.view();
}

bool AvroCodec::unpack_snappy(ByteView stored) {
  if (stored.size() < 4) return false;
  const std::string_view packed = as_text(stored.first(stored.size() - 4));
  std::size_t size = 0;
  // No element of Snappy's grows by more than 64 / 3.
  if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) ||
      size / 22 > packed.size())
    return false;
  auto* raw = reinterpret_cast<char*>(room(size + 1).data());
  if (!snappy::RawUncompress(packed.data(), packed.size(), raw)) return false;
  out_.commit(size);
  return crc32(out_.view()) == load_be<std::uint32_t>(stored.last(4).data());
}

// Bytes may follow the stream, as Avro's library for Python leaves a part of zlib's checksum.
bool AvroCodec::unpack_deflate(ByteView stored) {
  auto* state = reinterpret_cast<inflate_state*>(work_.room(sizeof(inflate_state)));
  isal_inflate_init(state);
  state->next_in = codec_input<std::uint8_t>(stored);
  state->avail_in = static_cast<std::uint32_t>(stored.size());
  while (state->block_state != ISAL_BLOCK_FINISH) {
    state->next_out = room(kTextStep).data();
    state->avail_out = kTextStep;
    if (isal_inflate(state) != ISAL_DECOMP_OK) return false;
    out_.commit(kTextStep - state->avail_out);
    if (state->avail_out != 0) break;
  }
  return state->block_state == ISAL_BLOCK_FINISH;
}

bool AvroCodec::unpack_xz(ByteView stored) {
  lzma_stream stream{};
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> guard(&stream, lzma_end);
  if (lzma_stream_decoder(&stream, 1, 0) != LZMA_OK) throw std::bad_alloc();
  Reservation dictionary(*budget_);
  stream.next_in = stored.data();
  stream.avail_in = stored.size();
  for (;;) {
    stream.next_out = room(kTextStep).data();
    stream.avail_out = kTextStep;
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    out_.commit(kTextStep - stream.avail_out);
    if (status == LZMA_MEMLIMIT_ERROR) {
      dictionary.require(lzma_memusage(&stream), "the dictionary of xz");
      if (lzma_memlimit_set(&stream, dictionary.size()) != LZMA_OK) return false;
    } else if (status != LZMA_OK) {
      return status == LZMA_STREAM_END && stream.avail_in == 0;
    }
  }
}

bool AvroCodec::unpack_stream(ByteView stored) try {
  const auto raw = decompressed(std::make_unique<StoredAvroBlock>(stored),
                                kind_ == Kind::bzip2 ? FileFormat::bzip2 : FileFormat::zstd,
                                "a block", *budget_);
  do {
    room(kTextStep);
  } while (raw->read(out_));
  return true;
} catch (const Error& error) {
  if (error.code() != ErrorCode::bad_data) throw;
  return false;
}

ByteView AvroCodec::pack(ByteView raw) {
  if (kind_ == Kind::none) return raw;
  out_.clear();
  // Snappy's worst case is the worst of all.
  const std::size_t size = pack_into(raw, room(snappy::MaxCompressedLength(raw.size()) + kKiB));
  if (size == 0) throw std::bad_alloc();
  out_.commit(size);
  return out_.view();
}

// Returns the size, or 0 if the library has failed.
std::size_t AvroCodec::pack_into(ByteView raw, MutableByteView out) {
  auto* const text = reinterpret_cast<char*>(out.data());
  std::size_t size = 0;
  switch (kind_) {
    case Kind::snappy:
      snappy::RawCompress(as_text(raw).data(), raw.size(), text, &size);
      store_be(text + size, crc32(raw));
      return size + 4;
    case Kind::deflate: {
      isal_zstream stream;
      isal_deflate_stateless_init(&stream);
      stream.level = 2;
      stream.level_buf = work_.room(ISAL_DEF_LVL2_DEFAULT);
      stream.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
      stream.end_of_stream = 1;
      stream.next_in = codec_input<std::uint8_t>(raw);
      stream.avail_in = static_cast<std::uint32_t>(raw.size());
      stream.next_out = out.data();
      stream.avail_out = static_cast<std::uint32_t>(out.size());
      return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
    }
    case Kind::zstandard: {
      const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                         ZSTD_freeCCtx);
      if (context == nullptr) return 0;
      ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
      size = ZSTD_compress2(context.get(), text, out.size(), raw.data(), raw.size());
      return ZSTD_isError(size) != 0 ? 0 : size;
    }
    // A block is smaller than what the lowest levels of these two look at.
    case Kind::bzip2: {
      auto length = static_cast<unsigned>(out.size());
      char none = 0;
      const int status =
          BZ2_bzBuffToBuffCompress(text, &length, raw.empty() ? &none : codec_input<char>(raw),
                                   static_cast<unsigned>(raw.size()), 1, 0, 0);
      return status == BZ_OK ? length : 0;
    }
    default: {
      const lzma_ret status = lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, nullptr, raw.data(),
                                                      raw.size(), out.data(), &size, out.size());
      return status == LZMA_OK ? size : 0;
    }
  }
}

}  // namespace faro::sql
