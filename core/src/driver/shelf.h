#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/base/bytes.h"

namespace faro {

/// A file without a name, for the values of shared variables that a program may have let go of.
/// Their handles are plain numbers, so nobody can know. It is shared between threads.
class Shelf {
 public:
  /// Some bytes on the shelf, which outlives it. Their space is freed with it.
  class Item {
   public:
    Item(int file, std::uint64_t offset, ByteView bytes);
    Item(const Item&) = delete;
    Item& operator=(const Item&) = delete;
    ~Item();

    std::size_t size() const { return size_; }
    /// At most `kPiece` bytes, from a multiple of that on. Throws if they are damaged.
    Bytes piece(std::size_t offset) const;
    Bytes whole() const;

   private:
    pid_t process_;
    int file_;
    std::uint64_t offset_;
    std::size_t size_;
    std::vector<std::uint32_t> checksums_;
  };

  static constexpr std::size_t kPiece = 4 * kMiB;
  /// What each kind of variable may keep in memory before any goes to the shelf.
  static constexpr std::size_t kInMemory = 8 * kMiB;

  using Folders = std::function<std::vector<std::string>()>;

  /// The first `put` makes the file, in the first folder that takes it.
  explicit Shelf(Folders folders) : folders_(std::move(folders)) {}
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf();

  /// Returns null if the disk does not take them, which is no reason to fail a job.
  std::unique_ptr<Item> put(ByteView bytes);

 private:
  Folders folders_;
  std::mutex mutex_;
  int file_ = -1;
  std::uint64_t end_ = 0;
};

}  // namespace faro
