#include "compression/compression.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>

#include "compression/compression_libraries.h"
#include "faro/base/error.h"
#include "faro/io/text_output.h"

namespace faro {
namespace {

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
      state_.next_out = out.room(kTextStep);
      state_.avail_out = kTextStep;
      if (isal_deflate(&state_) != COMP_OK) throw Error(ErrorCode::failed, "gzip failed");
      out.commit(kTextStep - state_.avail_out);
    }
  }

 private:
  Bytes tables_ = Bytes(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream state_{};
};

class Bzip2Compressor final : public TextCompressor {
 public:
  Bzip2Compressor() { check_bzip2_start(BZ2_bzCompressInit(&state_, 9, 0, 0)); }
  ~Bzip2Compressor() override { BZ2_bzCompressEnd(&state_); }

  void compress(ByteView raw, bool last, Buffer& out) override {
    state_.next_in = input_of<char>(raw);
    state_.avail_in = static_cast<unsigned>(raw.size());
    for (int status = BZ_OK; last ? status != BZ_STREAM_END : state_.avail_in > 0;) {
      state_.next_out = reinterpret_cast<char*>(out.room(kTextStep));
      state_.avail_out = kTextStep;
      status = BZ2_bzCompress(&state_, last ? BZ_FINISH : BZ_RUN);
      if (status < 0) throw Error(ErrorCode::failed, "bzip2 failed");
      out.commit(kTextStep - state_.avail_out);
    }
  }

 private:
  bz_stream state_{};
};

}  // namespace

std::string_view suffix_of(Compression compression) {
  if (compression == Compression::gzip) return ".gz";
  return compression == Compression::bzip2 ? ".bz2" : "";
}

std::unique_ptr<TextCompressor> make_compressor(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<GzipCompressor>();
  if (compression == Compression::bzip2) return std::make_unique<Bzip2Compressor>();
  return nullptr;
}

}  // namespace faro
