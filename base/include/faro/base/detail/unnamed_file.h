#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// A scratch file without a name, so that the system removes it when the process ends. It stores
/// values that are freed in any order. It is shared between threads.
class UnnamedFile {
 public:
  /// Some bytes in the file. The file must outlive the item, whose destructor frees their space.
  class Item {
   public:
    Item(int file, std::uint64_t offset, std::size_t size);
    Item(const Item&) = delete;
    Item& operator=(const Item&) = delete;
    ~Item();

    std::size_t size() const { return size_; }
    /// Reads up to `kPiece` bytes at `offset`, a multiple of that. Throws if they are damaged.
    Bytes piece(std::size_t offset) const;
    Bytes whole() const;

   private:
    int process_;  // The id of the one that made it.
    int file_;
    std::uint64_t offset_;
    std::size_t size_;
  };

  static constexpr std::size_t kPiece = 4 * kMiB;

  using Folders = std::function<std::vector<std::string>()>;

  /// The first `put` makes the file, in the first folder that takes it.
  explicit UnnamedFile(Folders folders) : folders_(std::move(folders)) {}
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;
  ~UnnamedFile();

  /// Returns null if the bytes cannot be written, so that the caller can keep them in memory.
  std::unique_ptr<Item> put(ByteView bytes);

 private:
  Folders folders_;
  std::mutex mutex_;
  int file_ = -1;
  std::uint64_t end_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
