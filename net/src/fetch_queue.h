#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "faro/net/transport.h"
#include "wire.h"

namespace faro::net {

/// No pull asks for less, so that a hint that is a little short costs no second round trip.
inline constexpr std::size_t kLeastCredit = 4 * kKiB;

/// The blocks that one fetch takes from one peer: what to ask for next, and what has arrived. The
/// peer sends them end to end, so a wrong size hint can only cost time. It does no I/O.
class FetchQueue {
 public:
  static constexpr std::size_t kNothing = SIZE_MAX;

  /// The block before which a pull stops, and the most bytes that it asks for.
  struct PullSize {
    std::size_t until;
    std::size_t credit;
  };

  /// `blocks` are indices into the list, which must outlive the queue.
  FetchQueue(const FetchList& list, std::vector<std::size_t> blocks);

  /// The list's index of the first block that needs another pull now, or kNothing.
  std::size_t wanted() const { return wanted_; }
  /// Sizes a pull of up to `chunk` bytes of the wanted block, or up to `batch` bytes of several
  /// blocks.
  PullSize size_pull(std::size_t chunk, std::size_t batch) const;
  /// Sizes a pull of only the bytes that the reader needs before any other peer's. No pull may be
  /// in flight.
  PullSize size_next_run(std::size_t credit) const;
  Pull ask(PullSize size);
  /// Takes the reply to the oldest pull. Throws a bad_data error if it does not continue where the
  /// last reply ended.
  void accept(Pieces pieces, Frames payload);
  /// Forgets the pulls in flight. The next one starts a stream at the first byte that is missing.
  void rewind();

  bool has_chunk() const { return !arrived_.empty() && !arrived_.front().spent(); }
  Chunk take_chunk();
  /// Frees the last chunk's reply if nothing is left of it, and returns whether it did.
  bool free_spent();

  bool complete() const { return at_.block == blocks_.size(); }
  bool awaits_reply() const { return !credits_.empty(); }
  /// The bytes that have been asked for or have arrived, and are not yet freed.
  std::size_t held() const { return asked_ + stored_; }
  /// An estimate of what it would hold if it asked for everything.
  double demand() const;
  /// The list's index for a block number of the peer's, or else of the first block that is missing.
  std::size_t list_index(std::uint64_t block = 0) const;

 private:
  struct Arrival {
    bool spent() const { return piece == sizes.size(); }

    Position at;
    std::vector<std::uint64_t> sizes;
    zmq::message_t payload;
    std::size_t piece = 0;
    std::size_t used = 0;
  };

  double expected(std::size_t until) const;
  std::size_t first_uncovered() const;
  std::size_t batch_end(std::size_t first) const;
  void advance(const Pieces& pieces, std::size_t bytes);
  void update_wanted();

  const FetchList* list_;
  std::vector<std::size_t> blocks_;
  std::vector<std::uint64_t> hints_before_;  // Running sums, with one for the end.
  double scale_ = 1;                         // True sizes over hints, as last seen.

  Position at_;             // The first byte that has not arrived.
  std::uint64_t size_ = 0;  // Of that block, if a part of it has arrived.
  std::size_t named_ = 0;   // The stream knows the keys before this block.
  bool started_ = false;
  std::deque<std::size_t> credits_;  // Of the pulls in flight.
  std::size_t asked_ = 0;            // Their sum.
  std::size_t wanted_ = kNothing;

  std::deque<Arrival> arrived_;
  std::size_t stored_ = 0;
};

}  // namespace faro::net
