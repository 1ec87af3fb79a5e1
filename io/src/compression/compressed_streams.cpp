// The formats that a library decompresses as a stream.

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <utility>

#include "compression/compression_libraries.h"
#include "compression/decompression.h"

namespace faro {
namespace {

/// Compressed streams that follow each other.
class Streams : public Decompression {
 protected:
  /// Tapes and tar add zeros to a file, which the tools of some formats allow.
  enum class Padding : std::uint8_t { none, zeros };

  Streams(StoredFile file, std::string_view format, Padding padding)
      : Decompression(std::move(file), format), padding_(padding) {}

  /// Starts a stream, unless `head` shows that none is next. It may be cut short.
  virtual bool start(ByteView head) = 0;
  /// Consumes what it used, takes what it filled off the front of `room`, and returns whether the
  /// stream goes on.
  virtual bool decompress(ByteView input, MutableByteView& room) = 0;

  static bool may_start_with(ByteView head, std::string_view magic) {
    return magic.starts_with(as_text(head).substr(0, magic.size()));
  }

 private:
  bool advance(Buffer& out) final {
    // ISA-L 2.30 forgets a header's flags between calls, so it must get each header whole.
    const ByteView input = peek(kTextStep);
    if (!inside_) return start_or_end(input);
    MutableByteView room(out.room(kTextStep), kTextStep);
    inside_ = decompress(input, room);
    out.commit(kTextStep - room.size());
    if (inside_ && room.size() == kTextStep && peek(0).size() == input.size())
      refuse("is cut short");
    return true;
  }

  bool start_or_end(ByteView input) {
    if (input.empty()) return false;
    if (!padded_ && start(input)) {
      inside_ = started_ = true;
      return true;
    }
    if (!started_) refuse("is damaged or of another format; if it is plain text, rename it");
    if (padding_ == Padding::none || as_text(input).find_first_not_of('\0') != std::string::npos)
      refuse("is damaged: other bytes follow its compressed data");
    padded_ = true;
    consume(input.size());
    return true;
  }

  Padding padding_;
  bool started_ = false;
  bool inside_ = false;
  bool padded_ = false;
};

/// Hadoop's deflate files are in zlib's format.
class InflatedStreams final : public Streams {
 public:
  InflatedStreams(StoredFile file, bool gzip)
      : Streams(std::move(file), gzip ? "gzip" : "deflate", gzip ? Padding::zeros : Padding::none),
        gzip_(gzip) {}

 private:
  static bool may_start_zlib(ByteView head) {
    constexpr std::uint8_t kDeflateMethod = 8;
    return (head[0] & 0x8f) == kDeflateMethod &&
           (head.size() < 2 || load_be<std::uint16_t>(head.data()) % 31 == 0);
  }

  bool start(ByteView head) override {
    isal_inflate_init(&state_);
    state_.crc_flag = gzip_ ? ISAL_GZIP : ISAL_ZLIB;
    return gzip_ ? may_start_with(head, "\x1f\x8b") : may_start_zlib(head);
  }

  bool decompress(ByteView input, MutableByteView& room) override {
    state_.next_in = input_of<std::uint8_t>(input);
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = room.data();
    state_.avail_out = static_cast<std::uint32_t>(room.size());
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) refuse("is damaged: a checksum does not match");
    if (status < 0 || status == ISAL_NEED_DICT) refuse("is damaged");
    consume(input.size() - state_.avail_in);
    room = room.last(state_.avail_out);
    if (state_.block_state != ISAL_BLOCK_FINISH) return true;
    // ISA-L reads 8 bytes ahead, which is more than zlib's trailer has.
    if (!gzip_) unconsume(static_cast<std::size_t>(state_.read_in_length / 8));
    return false;
  }

  bool gzip_;
  inflate_state state_{};
};

class Bzip2Streams final : public Streams {
 public:
  explicit Bzip2Streams(StoredFile file) : Streams(std::move(file), "bzip2", Padding::zeros) {}
  ~Bzip2Streams() override { BZ2_bzDecompressEnd(&state_); }

 private:
  bool start(ByteView head) override {
    if (!may_start_with(head, "BZh")) return false;
    // The header's digit is bzip2's block size in 100,000 bytes. Each byte takes four of memory.
    const std::size_t digit = head.size() > 3 ? head[3] % 16 : 0;
    require_memory(100'000 + digit * 400'000);
    BZ2_bzDecompressEnd(&state_);
    check_bzip2_start(BZ2_bzDecompressInit(&state_, 0, 0));
    return true;
  }

  bool decompress(ByteView input, MutableByteView& room) override {
    state_.next_in = input_of<char>(input);
    state_.avail_in = static_cast<unsigned>(input.size());
    state_.next_out = reinterpret_cast<char*>(room.data());
    state_.avail_out = static_cast<unsigned>(room.size());
    const int status = BZ2_bzDecompress(&state_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) refuse("is damaged");
    consume(input.size() - state_.avail_in);
    room = room.last(state_.avail_out);
    return status != BZ_STREAM_END;
  }

  bz_stream state_{};
};

class ZstdStreams final : public Streams {
 public:
  explicit ZstdStreams(StoredFile file) : Streams(std::move(file), "zstd", Padding::none) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  // The library would also try the formats from before its version 1.
  bool start(ByteView head) override {
    stated_ = ZSTD_getFrameContentSize(head.data(), head.size());
    produced_ = 0;
    const bool skippable = (head[0] & 0xf0) == 0x50 && may_start_with(head.subspan(1), "*M\x18");
    return skippable || may_start_with(head, "\x28\xb5\x2f\xfd");
  }

  bool decompress(ByteView input, MutableByteView& room) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: break;
      case ZSTD_error_memory_allocation: throw std::bad_alloc();
      case ZSTD_error_checksum_wrong: refuse("is damaged: a checksum does not match");
      case ZSTD_error_frameParameter_windowTooLarge:
        refuse("claims a window above the limit of 128 MiB; decompress it with zstd --long=31");
      default: refuse("is damaged");
    }
    consume(from.pos);
    room = room.subspan(to.pos);
    produced_ += to.pos;
    // The window's pages are touched only as it fills, so a small file with a large one is cheap.
    touched_ = std::max(touched_, produced_ + 3 * kTextStep);
    require_memory(std::min<std::uint64_t>(ZSTD_sizeof_DCtx(context_.get()), touched_));
    // zstd does not check the stated size if its last codec block is empty.
    if (status == 0 && stated_ < ZSTD_CONTENTSIZE_ERROR && produced_ != stated_)
      refuse("is damaged");
    return status != 0;
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
  std::uint64_t stated_ = 0;  // These two are raw bytes of the frame.
  std::uint64_t produced_ = 0;
  std::uint64_t touched_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> open_streams(StoredFile file, FileFormat format) {
  if (format == FileFormat::bzip2) return std::make_unique<Bzip2Streams>(std::move(file));
  if (format == FileFormat::zstd) return std::make_unique<ZstdStreams>(std::move(file));
  return std::make_unique<InflatedStreams>(std::move(file), format == FileFormat::gzip);
}

}  // namespace faro
