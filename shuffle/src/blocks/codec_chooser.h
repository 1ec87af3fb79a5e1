#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "blocks/destination.h"
#include "faro/shuffle/detail/pieces.h"

namespace faro {

/// How the codecs do on a sample of one shuffle's pieces. It is shared between its writers.
class CodecTrials {
 public:
  /// Whether the next piece should be tried.
  bool due(std::size_t raw_bytes);
  void add(PieceTag tag, std::size_t raw_bytes, std::size_t stored_bytes, double nanos);
  /// The one with which a raw byte is written, moved and read the soonest. Unless `plain`, that is
  /// `none` only for bytes that lz4 cannot shrink.
  PieceTag best(double nanos_per_stored_byte, bool plain) const;

 private:
  /// Sums that forget slowly, so that they follow data that changes.
  struct Sums {
    double raw_bytes = 0;
    double stored_bytes = 0;
    double nanos = 0;
  };

  mutable std::mutex mutex_;
  std::uint64_t tried_ = 0;
  std::uint64_t bytes_since_ = 0;
  std::array<Sums, kPieceTagNames.size()> sums_;
};

/// What the writers of one process choose their codecs by. It is shared between threads.
class CodecAdvice {
 public:
  CodecAdvice(Scratch& scratch, bool elsewhere) : destination_(scratch, elsewhere) {}

  Destination& destination() { return destination_; }
  std::shared_ptr<CodecTrials> trials(ShuffleId shuffle);
  void forget(ShuffleId shuffle);

 private:
  Destination destination_;
  std::mutex mutex_;
  std::map<ShuffleId, std::shared_ptr<CodecTrials>> trials_;
};

/// Compresses each piece of one map output with the codec that suits it then.
class CodecChooser {
 public:
  using Tally = std::array<std::uint64_t, kPieceTagNames.size()>;

  CodecChooser(const PieceCodec& codec, CodecAdvice& advice, ShuffleId shuffle);
  CodecChooser(const CodecChooser&) = delete;
  CodecChooser& operator=(const CodecChooser&) = delete;
  ~CodecChooser();

  /// Whether zstd is the choice so far.
  bool expects_zstd() const;
  /// The pieces are valid until the next call.
  ByteView compress(ByteView raw);
  /// How many of the output's raw bytes have each tag.
  Tally tally(std::uint64_t raw_bytes) const;

 private:
  PieceTag choose(ByteView raw);
  void renew_terms(std::size_t least);
  void try_codec(PieceTag tag, ByteView raw);

  TaggingCompressor compressor_;
  bool has_zstd_;
  Destination* destination_;
  std::shared_ptr<CodecTrials> trials_;
  Destination::Terms terms_;
  std::uint64_t covered_ = 0;  // The raw bytes for which the terms still hold.
  std::uint64_t next_cover_ = 64 * kKiB;
  std::uint64_t stored_ = 0;
  std::uint64_t held_ = 0;
  Tally tally_{};
  Buffer pieces_;
  Buffer trial_;
};

}  // namespace faro
