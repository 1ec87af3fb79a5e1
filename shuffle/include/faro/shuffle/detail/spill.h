#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/detail/frames.h"
#include "faro/base/disk.h"
#include "faro/shuffle/detail/pieces.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

/// A scratch file, removed on destruction. Each page is a checksummed frame. It is open only while
/// a page is written or read, so any number of spills take no file descriptors.
class Spill {
 public:
  static constexpr std::size_t kPage = 64 * kKiB;

  Spill(Spill&& other) noexcept;
  Spill& operator=(Spill&& other) noexcept;
  ~Spill();

  /// Without the bytes that frames add.
  std::uint64_t size() const { return size_; }

 private:
  friend class SpillWriter;
  friend class SpillReader;
  explicit Spill(Scratch& scratch);
  std::uint32_t seed() const;

  Disk* disk_;
  std::string path_;
  std::uint64_t size_ = 0;
};

class SpillWriter {
 public:
  explicit SpillWriter(const TaskScope& scope);
  SpillWriter(const SpillWriter&) = delete;
  SpillWriter& operator=(const SpillWriter&) = delete;

  void write(ByteView bytes) { pages_.write(bytes); }
  /// The last call.
  Spill finish();

 private:
  void write_page(ByteView frame);

  TaskScope scope_;
  Reservation memory_;
  Spill spill_;
  FrameWriter pages_;
};

/// Gives a spill's pages, and throws for one that is cut short or damaged.
class SpillReader final : public ByteSource {
 public:
  /// The spill must stay where it is.
  explicit SpillReader(const Spill& spill);
  SpillReader(const SpillReader&) = delete;
  SpillReader& operator=(const SpillReader&) = delete;

  bool read(Buffer& out) override;

 private:
  const Spill* spill_;
  std::uint64_t left_;
  std::unique_ptr<File> file_;  // Open only during `read`.
  FrameReader pages_;
};

}  // namespace faro

#pragma GCC visibility pop
