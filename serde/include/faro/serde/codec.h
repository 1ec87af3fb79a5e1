#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "faro/base/buffer.h"
#include "faro/base/conf.h"
#include "faro/base/error.h"
#include "faro/registry/registry.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr Setting kCodec{.key = "spark.io.compression.codec",
                                .fallback = "lz4",
                                .doc = "The codec for shuffles, spills and other stored data."};

/// A codec with its settings. A copy is cheap, and several threads may share one.
class Codec {
 public:
  /// The one that `spark.io.compression.codec` names.
  Codec(const Registry& registry, const Conf& conf);
  Codec(const Registry& registry, const Conf& conf, std::string_view name);
  explicit Codec(std::shared_ptr<const Configured> configured);

  const std::string& name() const { return configured_->component().name; }
  const Configured& configured() const { return *configured_; }
  /// Whether streams that follow each other decompress as one.
  bool concatenates() const;
  /// What each stream starts with, if anything.
  ByteView magic() const;
  /// The least number of raw bytes that compress well as a stream of their own.
  std::size_t block_size() const;

  /// For a whole stream at once.
  Bytes compress(ByteView raw) const;
  Bytes decompress(ByteView stream) const;

 private:
  friend class Compressor;
  friend class Decompressor;

  std::shared_ptr<const Configured> configured_;
  const faro_codec* table_;
};

/// Writes streams, one after another. It belongs to one thread, and is of no use after an error.
class Compressor {
 public:
  explicit Compressor(Codec codec);
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  ~Compressor();

  /// Each takes all of `raw` and appends to `out`. `write` may hold bytes back, `flush` holds none
  /// back, and `end` also ends the stream.
  void write(ByteView raw, Buffer& out) { compress(raw, FARO_CONTINUE, out); }
  void flush(ByteView raw, Buffer& out) { compress(raw, FARO_FLUSH, out); }
  void end(ByteView raw, Buffer& out) { compress(raw, FARO_END, out); }

 private:
  void compress(ByteView raw, std::int32_t then, Buffer& out);

  Codec codec_;
  void* state_ = nullptr;
};

/// Reads streams, one after another. It belongs to one thread, and is of no use after an error.
/// Its errors give the offset in the stream.
class Decompressor {
 public:
  explicit Decompressor(Codec codec);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  /// Appends about `enough` bytes to `out` if it can, and takes what it used off the front of
  /// `input`. Returns false if it could append nothing: call it again with what is left of `input`
  /// and the bytes that follow.
  bool read(ByteView& input, Buffer& out, std::size_t enough);
  /// There is no more input, and `read` left `rest`. Throws if the stream is cut short.
  void finish(ByteView rest);

 private:
  Error at(std::uint64_t offset, const Error& error) const;

  Codec codec_;
  void* state_ = nullptr;
  std::uint64_t offset_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
