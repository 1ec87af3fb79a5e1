// Standard Zstandard frames.

#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <memory>
#include <new>

#include "blocks.h"
#include "faro/kit/plugin.h"

namespace faro::codec {
namespace {

// Each frame starts without history, so a shorter one compresses noticeably worse.
constexpr std::size_t kLeastFrame = 256 * kKiB;
// The window of level 22, which is the largest that Spark writes.
constexpr int kLargestWindowLog = 27;
constexpr std::size_t kMagicSize = 4;
constexpr std::size_t kLongestHeader = 18;

constexpr Setting kLevel{.key = "spark.io.compression.zstd.level",
                         .kind = SettingKind::integer,
                         .fallback = "1",
                         .doc = "zstd's level: higher is smaller and slower.",
                         .min = -ZSTD_BLOCKSIZE_MAX,
                         .max = 22,
                         .trials = "-5,1,3,6,9"};
constexpr Setting kBufferSize{
    .key = "spark.io.compression.zstd.bufferSize",
    .kind = SettingKind::size,
    .fallback = "32k",
    .doc = "How many bytes a shuffle gives to zstd at a time. Less than 256k counts as 256k.",
    .min = 1,
    .max = 2 * kGiB - 1};
constexpr std::array kSettings{kLevel, kBufferSize};

template <class Context>
using Owned = std::unique_ptr<Context, std::size_t (*)(Context*)>;

template <class Context>
Owned<Context> own(Context* context, std::size_t (*free)(Context*)) {
  if (context == nullptr) throw std::bad_alloc();
  return {context, free};
}

[[noreturn, gnu::cold]] void fail(std::size_t result, ErrorCode code, std::string_view what) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
    bad_data("a frame claims a window above the limit of {} MiB", (1 << kLargestWindowLog) / kMiB);
  }
  throw Error(code, fmt::format("{} ({})", what, ZSTD_getErrorName(result)));
}

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) fail(result, ErrorCode::failed, "zstd failed");
  return result;
}

std::size_t undamaged(std::size_t result) {
  if (ZSTD_isError(result) != 0) fail(result, ErrorCode::bad_data, "a frame is damaged");
  return result;
}

struct Zstd {
  static constexpr kit::Info kInfo{.name = "zstd",
                                   .aliases = "org.apache.spark.io.ZStdCompressionCodec",
                                   .summary = "Zstandard frames",
                                   .settings = kSettings};
  static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
  static constexpr std::string_view kMagic = "\x28\xb5\x2f\xfd";

  static std::size_t block_size(kit::Settings settings) {
    return std::max(kLeastFrame, static_cast<std::size_t>(settings.number(kBufferSize)));
  }

  class Compressor;
  class Decompressor;
};

class Zstd::Compressor {
 public:
  explicit Compressor(kit::Settings settings) : level_(static_cast<int>(settings.number(kLevel))) {
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level_));
  }

  void compress(ByteView input, kit::Then then, kit::Output out) {
    if (then == kit::Then::end && !in_frame_) {
      write_frame(input, out);
    } else {
      continue_frame(input, then, out);
    }
  }

 private:
  // This needs no copy of the input, and a frame that states its size is read without one too.
  void write_frame(ByteView raw, kit::Output out) {
    const std::size_t bound = ZSTD_COMPRESSBOUND(raw.size());
    out.commit(checked(
        ZSTD_compressCCtx(context_.get(), out.room(bound), bound, raw.data(), raw.size(), level_)));
  }

  void continue_frame(ByteView raw, kit::Then then, kit::Output out) {
    const ZSTD_EndDirective directive = then == kit::Then::go_on   ? ZSTD_e_continue
                                        : then == kit::Then::flush ? ZSTD_e_flush
                                                                   : ZSTD_e_end;
    // `write_frame` leaves its size in the context, and zstd would expect it of the next frame.
    if (!in_frame_) checked(ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only));
    const std::size_t step = ZSTD_CStreamOutSize();
    ZSTD_inBuffer from{raw.data(), raw.size(), 0};
    std::size_t unwritten = 0;
    do {
      ZSTD_outBuffer to{out.room(step), step, 0};
      unwritten = checked(ZSTD_compressStream2(context_.get(), &to, &from, directive));
      out.commit(to.pos);
    } while (from.pos < from.size || (unwritten > 0 && then != kit::Then::go_on));
    in_frame_ = then != kit::Then::end;
  }

  Owned<ZSTD_CCtx> context_ = own(ZSTD_createCCtx(), ZSTD_freeCCtx);
  int level_;
  bool in_frame_ = false;
};

class Zstd::Decompressor {
 public:
  explicit Decompressor(kit::Settings settings) : largest_at_once_(block_size(settings)) {
    checked(ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLargestWindowLog));
  }

  void decompress(ByteView input, std::size_t& consumed, std::size_t enough, kit::Output out) {
    const std::size_t before = out.size();
    while (out.size() - before < enough) {
      const ByteView rest = input.subspan(consumed);
      if (rest.empty() && !holds_output_) return;
      if (wanted_ > 0) {
        // One block at a time, so that an error has the offset of its block.
        consumed += advance(rest.first(std::min(wanted_, rest.size())), out);
      } else if (const std::size_t used = start_frame(rest, out)) {
        consumed += used;
      } else {
        return;
      }
    }
  }

  void finish() const {
    if (wanted_ > 0) bad_data("it is cut short, inside a frame");
  }

 private:
  // Returns 0 if the frame's header is incomplete.
  std::size_t start_frame(ByteView input, kit::Output out) {
    if (input.size() < kMagicSize) return 0;
    // The library would also try the formats from before its version 1.
    const auto magic = load_le<std::uint32_t>(input.data());
    if (magic != ZSTD_MAGICNUMBER &&
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START) {
      bad_data("a frame does not start with zstd's magic bytes; the data is damaged or not zstd");
    }
    // A whole frame need not go through zstd's own buffer. Each of the two sizes is a huge number
    // if it is unknown.
    const auto raw = ZSTD_getFrameContentSize(input.data(), input.size());
    if (raw == ZSTD_CONTENTSIZE_ERROR && input.size() < kLongestHeader) return 0;
    if (raw <= largest_at_once_) {
      const std::size_t stored = ZSTD_findFrameCompressedSize(input.data(), input.size());
      if (stored <= input.size()) {
        out.commit(undamaged(
            ZSTD_decompressDCtx(context_.get(), out.room(raw), raw, input.data(), stored)));
        return stored;
      }
    }
    stated_ = raw;
    produced_ = 0;
    return advance(input.first(kMagicSize), out);
  }

  std::size_t advance(ByteView input, kit::Output out) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{out.room(ZSTD_BLOCKSIZE_MAX), ZSTD_BLOCKSIZE_MAX, 0};
    wanted_ = undamaged(ZSTD_decompressStream(context_.get(), &to, &from));
    out.commit(to.pos);
    produced_ += to.pos;
    // The library does not compare them if the last block is empty.
    if (wanted_ == 0 && stated_ != ZSTD_CONTENTSIZE_UNKNOWN && produced_ != stated_) {
      bad_data("a frame is damaged: it has {} of the {} bytes that it claims", produced_, stated_);
    }
    holds_output_ = wanted_ > 0 && to.pos == to.size;
    return from.pos;
  }

  Owned<ZSTD_DCtx> context_ = own(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::size_t largest_at_once_;
  std::size_t wanted_ = 0;  // The bytes of the frame's next part, or 0 between frames.
  bool holds_output_ = false;
  std::uint64_t stated_ = 0;  // These two are raw bytes of the frame.
  std::uint64_t produced_ = 0;
};

}  // namespace
}  // namespace faro::codec

FARO_PLUGIN(faro::kit::codec<faro::codec::Zstd>());
