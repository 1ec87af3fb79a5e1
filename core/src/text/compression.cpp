#include "text/compression.h"

#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::uint32_t kStep = 128 * kKiB;

// Neither library writes to its input.
template <class Byte>
Byte* input_of(ByteView bytes) {
  return reinterpret_cast<Byte*>(const_cast<std::uint8_t*>(bytes.data()));
}

void check_start(int status) {
  if (status != BZ_OK) throw std::bad_alloc();
}

/// Compressed streams that follow each other, and then perhaps zeros, as tapes and tar add them.
class Streams : public ByteSource {
 public:
  bool read(Buffer& out) final {
    if (failure_) throw Error(*failure_);
    top_up();
    if (!inside_) return start_or_end();
    const std::size_t input = rest_.size();
    MutableByteView room(out.room(kStep), kStep);
    inside_ = decompress(rest_, room);
    out.commit(kStep - room.size());
    if (inside_ && room.size() == kStep && rest_.size() == input) refuse("is cut short");
    return true;
  }

 protected:
  Streams(std::unique_ptr<ByteSource> source, std::string path, std::string_view format,
          std::string_view magic)
      : source_(std::move(source)), path_(std::move(path)), format_(format), magic_(magic) {}

  virtual void start() = 0;
  /// Takes what it used off the front of both, and returns whether the stream goes on.
  virtual bool decompress(ByteView& input, MutableByteView& room) = 0;

  [[noreturn]] void refuse(std::string_view fault) {
    failure_.emplace(ErrorCode::bad_data,
                     fmt::format("the {} file {} {}", format_, quote_if_needed(path_), fault));
    throw Error(*failure_);
  }

 private:
  // ISA-L 2.30 forgets a header's flags between calls, so it must get each header whole.
  void top_up() {
    if (source_ended_ || rest_.size() >= kStep) return;
    stored_.drop_front(stored_.size() - rest_.size());
    while (!source_ended_ && stored_.size() < 2 * kStep) source_ended_ = !source_->read(stored_);
    rest_ = stored_.view();
  }

  bool start_or_end() {
    if (rest_.empty()) return false;
    const std::string_view text = as_text(rest_);
    if (!padded_ && magic_.starts_with(text.substr(0, magic_.size()))) {
      start();
      inside_ = started_ = true;
      return true;
    }
    if (!started_) refuse("is damaged or of another format; if it is plain text, rename it");
    if (text.find_first_not_of('\0') != std::string_view::npos)
      refuse("is damaged: other bytes follow its compressed data");
    padded_ = true;
    rest_ = {};
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string path_;
  std::string_view format_;
  std::string_view magic_;
  Buffer stored_;
  ByteView rest_;
  bool source_ended_ = false;
  bool started_ = false;
  bool inside_ = false;
  bool padded_ = false;
  std::optional<Error> failure_;
};

class GzipStreams final : public Streams {
 public:
  GzipStreams(std::unique_ptr<ByteSource> source, std::string path)
      : Streams(std::move(source), std::move(path), "gzip", "\x1f\x8b") {}

 private:
  void start() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  bool decompress(ByteView& input, MutableByteView& room) override {
    state_.next_in = input_of<std::uint8_t>(input);
    state_.avail_in = static_cast<std::uint32_t>(input.size());
    state_.next_out = room.data();
    state_.avail_out = static_cast<std::uint32_t>(room.size());
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) refuse("is damaged: a checksum does not match");
    if (status < 0) refuse("is damaged");
    input = input.last(state_.avail_in);
    room = room.last(state_.avail_out);
    return state_.block_state != ISAL_BLOCK_FINISH;
  }

  inflate_state state_{};
};

class Bzip2Streams final : public Streams {
 public:
  Bzip2Streams(std::unique_ptr<ByteSource> source, std::string path)
      : Streams(std::move(source), std::move(path), "bzip2", "BZh") {}
  ~Bzip2Streams() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void start() override {
    BZ2_bzDecompressEnd(&state_);
    check_start(BZ2_bzDecompressInit(&state_, 0, 0));
  }

  bool decompress(ByteView& input, MutableByteView& room) override {
    state_.next_in = input_of<char>(input);
    state_.avail_in = static_cast<unsigned>(input.size());
    state_.next_out = reinterpret_cast<char*>(room.data());
    state_.avail_out = static_cast<unsigned>(room.size());
    const int status = BZ2_bzDecompress(&state_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) refuse("is damaged");
    input = input.last(state_.avail_in);
    room = room.last(state_.avail_out);
    return status != BZ_STREAM_END;
  }

  bz_stream state_{};
};

class GzipCompressor final : public TextCompressor {
 public:
  GzipCompressor() {
    isal_deflate_init(&state_);
    state_.gzip_flag = IGZIP_GZIP;
    state_.level = 1;
    state_.level_buf = tables_.data();
    state_.level_buf_size = static_cast<std::uint32_t>(tables_.size());
  }

  void compress(ByteView raw, bool last, Buffer& out) override {
    std::uint8_t nothing = 0;
    state_.next_in = raw.empty() ? &nothing : input_of<std::uint8_t>(raw);
    state_.avail_in = static_cast<std::uint32_t>(raw.size());
    state_.end_of_stream = last ? 1 : 0;
    while (last ? state_.internal_state.state != ZSTATE_END : state_.avail_in > 0) {
      state_.next_out = out.room(kStep);
      state_.avail_out = kStep;
      if (isal_deflate(&state_) != COMP_OK) throw Error(ErrorCode::failed, "gzip failed");
      out.commit(kStep - state_.avail_out);
    }
  }

 private:
  Bytes tables_ = Bytes(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream state_{};
};

class Bzip2Compressor final : public TextCompressor {
 public:
  Bzip2Compressor() { check_start(BZ2_bzCompressInit(&state_, 9, 0, 0)); }
  ~Bzip2Compressor() override { BZ2_bzCompressEnd(&state_); }

  void compress(ByteView raw, bool last, Buffer& out) override {
    state_.next_in = input_of<char>(raw);
    state_.avail_in = static_cast<unsigned>(raw.size());
    for (int status = BZ_OK; last ? status != BZ_STREAM_END : state_.avail_in > 0;) {
      state_.next_out = reinterpret_cast<char*>(out.room(kStep));
      state_.avail_out = kStep;
      status = BZ2_bzCompress(&state_, last ? BZ_FINISH : BZ_RUN);
      if (status < 0) throw Error(ErrorCode::failed, "bzip2 failed");
      out.commit(kStep - state_.avail_out);
    }
  }

 private:
  bz_stream state_{};
};

}  // namespace

Compression compression_of(std::string_view path) {
  for (const Compression compression : {Compression::gzip, Compression::bzip2}) {
    if (to_lower(path).ends_with(suffix_of(compression))) return compression;
  }
  return Compression::none;
}

std::string_view suffix_of(Compression compression) {
  if (compression == Compression::gzip) return ".gz";
  return compression == Compression::bzip2 ? ".bz2" : "";
}

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> stored,
                                         Compression compression, const std::string& path) {
  if (compression == Compression::gzip)
    return std::make_unique<GzipStreams>(std::move(stored), path);
  if (compression == Compression::bzip2)
    return std::make_unique<Bzip2Streams>(std::move(stored), path);
  return stored;
}

std::unique_ptr<TextCompressor> make_compressor(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<GzipCompressor>();
  if (compression == Compression::bzip2) return std::make_unique<Bzip2Compressor>();
  return nullptr;
}

}  // namespace faro
