#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/base/cancel.h"
#include "faro/base/error.h"
#include "faro/base/memory.h"

#pragma GCC visibility push(default)

namespace faro {

/// Where a peer listens and who it is, such as "tcp://127.0.0.1:40123/5f0c2a9be1d47a36". No two
/// nodes have the same one, even if they have the same port in turn.
using Address = std::string;

/// A block on its owner's side. One thread uses it at a time.
class OpenBlock {
 public:
  virtual ~OpenBlock() = default;

  virtual std::uint64_t size() const = 0;
  /// Fills `into`, or throws.
  virtual void read(std::uint64_t offset, MutableByteView into) = 0;
};

/// The blocks that a process serves. Keys and contents mean nothing to the transport. It is shared
/// between threads, and the same key always gives the same bytes.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  /// Throws if there is no such block. The reader gets the message.
  virtual std::unique_ptr<OpenBlock> open(ByteView key) = 0;
};

/// The blocks of one fetch, in the order in which they are to arrive.
struct FetchList {
  struct Block {
    std::uint32_t peer;       ///< An index into `peers`.
    std::uint64_t size_hint;  ///< Its rough size, which only guides pacing.
    std::string key;
  };
  std::vector<Address> peers;
  std::vector<Block> blocks;
};

/// The next bytes of a block. An empty block is one empty chunk.
struct Chunk {
  std::size_t block;  ///< An index into the FetchList's `blocks`.
  ByteView bytes;     ///< Valid until the next call to the Fetch.
  bool last;          ///< Whether it ends its block.
};

/// A block that cannot be had: its peer is gone or silent, or could not read it.
class FetchError : public Error {
 public:
  FetchError(std::size_t block, const std::string& message)
      : Error(ErrorCode::fetch_failed, message), block_(block) {}

  /// An index into the FetchList's `blocks`.
  std::size_t block() const noexcept { return block_; }

 private:
  std::size_t block_;
};

/// A transfer that runs ahead of its reader. It belongs to one thread, and may be destroyed at any
/// point, which does not wait for a peer.
class Fetch {
 public:
  virtual ~Fetch() = default;

  /// Waits for the next chunk, and returns nothing after the last. Throws a FetchError, or the
  /// error for cancellation or a lack of memory.
  virtual std::optional<Chunk> next() = 0;
};

/// Brings blocks from other processes. It is shared between threads.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Bytes in flight are reserved from `budget`. The references must outlive the Fetch.
  virtual std::unique_ptr<Fetch> fetch(FetchList list, MemoryBudget& budget,
                                       const CancelFlag& cancel) = 0;
};

}  // namespace faro

#pragma GCC visibility pop
