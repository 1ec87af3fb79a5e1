#include "blocks/codec_chooser.h"

#include <algorithm>
#include <ctime>
#include <numeric>

namespace faro {
namespace {

// Unlike the wall's, this clock stands while another thread has the core.
double thread_nanos() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

std::size_t index_of(PieceTag tag) { return static_cast<std::size_t>(tag); }

}  // namespace

bool CodecTrials::due(std::size_t raw_bytes) {
  // The gaps grow to 4 MiB, where trials take about 3% of lz4's time.
  constexpr std::uint64_t kLongestGap = 32;
  const std::lock_guard lock(mutex_);
  bytes_since_ += raw_bytes;
  if (bytes_since_ < std::min(tried_, kLongestGap) * 128 * kKiB) return false;
  bytes_since_ = 0;
  ++tried_;
  return true;
}

void CodecTrials::add(PieceTag tag, std::size_t raw_bytes, std::size_t stored_bytes, double nanos) {
  constexpr double kKept = 0.8;
  const std::lock_guard lock(mutex_);
  Sums& sums = sums_[index_of(tag)];
  sums = {sums.raw_bytes * kKept + static_cast<double>(raw_bytes),
          sums.stored_bytes * kKept + static_cast<double>(stored_bytes),
          sums.nanos * kKept + nanos};
}

PieceTag CodecTrials::best(double nanos_per_stored_byte, bool plain) const {
  // Both codecs take about a third as long to decompress.
  constexpr double kBothWays = 1.35;
  const std::lock_guard lock(mutex_);
  const Sums& lz4 = sums_[index_of(PieceTag::lz4)];
  if (lz4.raw_bytes == 0) return PieceTag::lz4;
  const auto cost = [&](const Sums& sums) {
    return (sums.nanos * kBothWays + sums.stored_bytes * nanos_per_stored_byte) / sums.raw_bytes;
  };
  PieceTag best = PieceTag::lz4;
  double least = cost(lz4);
  if ((plain || lz4.stored_bytes >= lz4.raw_bytes) && nanos_per_stored_byte < least) {
    best = PieceTag::none;
    least = nanos_per_stored_byte;
  }
  const Sums& zstd = sums_[index_of(PieceTag::zstd)];
  return zstd.raw_bytes > 0 && cost(zstd) < least ? PieceTag::zstd : best;
}

std::shared_ptr<CodecTrials> CodecAdvice::trials(ShuffleId shuffle) {
  const std::lock_guard lock(mutex_);
  if (trials_.empty()) destination_.start_over();
  std::shared_ptr<CodecTrials>& trials = trials_[shuffle];
  if (!trials) trials = std::make_shared<CodecTrials>();
  return trials;
}

void CodecAdvice::forget(ShuffleId shuffle) {
  const std::lock_guard lock(mutex_);
  trials_.erase(shuffle);
}

CodecChooser::CodecChooser(const PieceCodec& codec, CodecAdvice& advice, ShuffleId shuffle)
    : compressor_(codec),
      has_zstd_(codec.zstd().has_value()),
      destination_(&advice.destination()),
      trials_(advice.trials(shuffle)) {
  renew_terms(0);  // The link can be measured while the first rows gather.
}

CodecChooser::~CodecChooser() { destination_->written(held_); }

bool CodecChooser::expects_zstd() const {
  return trials_->best(terms_.nanos_per_byte, terms_.plain_bytes > 0) == PieceTag::zstd;
}

ByteView CodecChooser::compress(ByteView raw) {
  pieces_.clear();
  while (!raw.empty()) {
    const ByteView part = raw.first(std::min(raw.size(), TaggingCompressor::kLargestRaw));
    tally_[index_of(compressor_.compress(choose(part), part, pieces_))] += part.size();
    raw = raw.subspan(part.size());
  }
  stored_ += pieces_.size();
  return pieces_.view();
}

CodecChooser::Tally CodecChooser::tally(std::uint64_t raw_bytes) const {
  // A manager that finds no room for a piece compresses its bytes again when it spills.
  const std::uint64_t all = std::accumulate(tally_.begin(), tally_.end(), std::uint64_t{0});
  Tally tally = tally_;
  std::uint64_t& most = *std::ranges::max_element(tally);
  most -= std::min(most, all - std::min(all, raw_bytes));
  return tally;
}

void CodecChooser::renew_terms(std::size_t least) {
  covered_ = std::max<std::uint64_t>(next_cover_, least);
  next_cover_ = std::min<std::uint64_t>(2 * next_cover_, kMiB);
  terms_ = destination_->terms(covered_, stored_, held_);
}

PieceTag CodecChooser::choose(ByteView raw) {
  // A codec's own headers would outweigh what it saves.
  constexpr std::size_t kLeastToCompress = 48;
  if (raw.size() > covered_) renew_terms(raw.size());
  covered_ -= raw.size();
  const bool plain = raw.size() <= terms_.plain_bytes;
  if (plain) terms_.plain_bytes -= raw.size();
  if ((plain && terms_.nanos_per_byte == 0) || raw.size() < kLeastToCompress) return PieceTag::none;
  if (trials_->due(raw.size())) {
    const ByteView sample = raw.first(std::min(raw.size(), 32 * kKiB));
    try_codec(PieceTag::lz4, sample);
    if (has_zstd_) try_codec(PieceTag::zstd, sample);
  }
  return trials_->best(terms_.nanos_per_byte, plain);
}

void CodecChooser::try_codec(PieceTag tag, ByteView raw) {
  // The first call brings the codec's state into being and into the cache, as steady use would.
  constexpr std::size_t kWarming = 4 * kKiB;
  trial_.clear();
  compressor_.compress(tag, raw.first(std::min(raw.size(), kWarming)), trial_);
  trial_.clear();
  trial_.room(2 * raw.size());
  const double start = thread_nanos();
  compressor_.compress(tag, raw, trial_);
  trials_->add(tag, raw.size(), trial_.size(), thread_nanos() - start);
}

}  // namespace faro
