#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/io/record_frames.h"
#include "faro/net/transport.h"
#include "faro/shuffle/detail/record_store.h"
#include "protocol/messages.h"

namespace faro {

class BlockStore;

/// One cached partition: records in memory, or frames in memory or in a file. One thread fills it,
/// and from `seal` on it does not change. Whoever holds it may read it, even if it was evicted.
class CachedBlock : public std::enable_shared_from_this<CachedBlock> {
 public:
  /// How the block finds room: by evicting others, in free memory only, or on disk.
  enum class Room : std::uint8_t { evict, take_free, disk };

  /// It takes records if it has their `kernels`, and frames if that is null.
  CachedBlock(BlockStore& store, CacheKey key, StorageLevel level, Room room,
              const RecordKernels* kernels = nullptr);
  ~CachedBlock();

  void add(const Batch& batch);
  void append(ByteView frames);
  /// The last of those calls. Returns false if the block found no room, and holds nothing.
  bool seal();

  CacheKey key() const { return key_; }
  StorageLevel level() const { return level_; }
  std::size_t memory() const { return reserved_; }
  bool on_disk() const { return !path_.empty(); }

  /// For a block that has frames: throws if they are damaged.
  void verify(const CancelFlag& cancel) const { records().verify(cancel); }
  /// Pushes records in memory as they lie.
  void read(const faro_type& type, const TaskScope& scope, Sink& out) const;
  /// A copy that holds frames.
  std::shared_ptr<const CachedBlock> serialized(StorageLevel level, Room room) const;
  bool has_frames() const { return !records_; }
  std::unique_ptr<OpenBlock> open_frames() const;

 private:
  class OpenPages;

  std::uint32_t seed() const;
  RecordFrames records() const;
  void start_writer();
  void leave_memory();
  void write(const Batch& batch);
  bool reserve(std::size_t bytes);
  void release(std::size_t keep);
  void move_to_disk();

  BlockStore* store_;
  CacheKey key_;
  StorageLevel level_;
  Room room_;
  const RecordKernels* kernels_;
  std::size_t reserved_ = 0;
  bool abandoned_ = false;

  std::unique_ptr<RecordStore> records_;
  std::unique_ptr<RecordFrameWriter> writer_;
  std::vector<Bytes> pages_;  // All but the last are full.
  std::size_t size_ = 0;      // Of the pages.
  std::string path_;
  std::unique_ptr<File> file_;
};

}  // namespace faro
