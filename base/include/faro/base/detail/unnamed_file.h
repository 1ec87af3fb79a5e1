#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// A scratch file without a name, which therefore goes with its process. It stores values that are
/// freed in any order. It is shared between threads.
class UnnamedFile {
 public:
  /// Some bytes in the file, which outlives it. Their space is freed with it.
  class Item {
   public:
    Item(int file, std::uint64_t offset, std::size_t size);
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
  };

  static constexpr std::size_t kPiece = 4 * kMiB;

  using Folders = std::function<std::vector<std::string>()>;

  /// The first `put` makes the file, in the first folder that takes it.
  explicit UnnamedFile(Folders folders) : folders_(std::move(folders)) {}
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;
  ~UnnamedFile();

  /// Returns null if the disk does not take them, which is no reason to fail a job.
  std::unique_ptr<Item> put(ByteView bytes);

 private:
  Folders folders_;
  std::mutex mutex_;
  int file_ = -1;
  std::uint64_t end_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
