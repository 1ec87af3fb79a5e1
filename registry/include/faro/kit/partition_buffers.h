#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/detail/pages.h"
#include "faro/kit/shuffle.h"

namespace faro::kit {

/// Holds a shuffle writer's rows in memory by partition, and compresses each codec block as it
/// fills.
///
/// A partition's raw bytes lie in a list of pages. With few partitions a page is a whole codec
/// block, reused while it is in the cache. With many it is small, so that memory follows the data
/// and not the number of partitions.
class PartitionBuffers {
 public:
  using PieceSink = std::function<void(std::uint32_t partition, ByteView piece)>;

  /// `on_full` is called when the budget has no more room, and must `drain` every partition and
  /// then `clear`. The writer holds `own_bytes` for itself.
  PartitionBuffers(MapTask task, std::size_t own_bytes, std::function<void()> on_full);

  void write(const faro_rows& rows);
  bool empty() const { return slabs_.empty(); }
  /// Whether the budget could grant this much more.
  bool leaves_room_for(std::size_t bytes) const;
  /// Gives a partition's compressed pieces in order. Only `clear` or more of this may follow.
  void drain(std::uint32_t partition, const PieceSink& sink);
  /// Forgets all rows, and gives their memory back.
  void clear();

 private:
  /// The start of a page or piece. Its bytes follow.
  struct Link {
    Link* next;
    std::size_t size;
    std::uint8_t* bytes() { return reinterpret_cast<std::uint8_t*>(this + 1); }
  };
  struct List {
    Link* first = nullptr;
    Link* last = nullptr;
    void append(Link* link);
  };
  struct Cursor {
    std::uint8_t* at = nullptr;
    std::uint8_t* end = nullptr;
  };
  struct Partition {
    List pages;
    List pieces;
    std::size_t page_count = 0;
  };

  void write_across_pages(std::uint32_t partition, ByteView row);
  bool try_next_page(std::uint32_t partition);
  bool try_compress(std::uint32_t partition);
  ByteView raw_bytes(std::uint32_t partition);
  Link* try_allocate(std::size_t size);

  MapTask task_;
  std::function<void()> on_full_;
  std::size_t page_size_;
  std::size_t fixed_bytes_;
  std::size_t floor_bytes_ = 0;  // Slabs up to here are required, so that no spill is tiny.
  std::vector<Cursor> cursors_;
  std::vector<Partition> partitions_;
  std::vector<Pages> slabs_;
  std::size_t slab_bytes_ = 0;
  MutableByteView unused_;
  Link* free_pages_ = nullptr;
  Buffer gathered_;
};

}  // namespace faro::kit
