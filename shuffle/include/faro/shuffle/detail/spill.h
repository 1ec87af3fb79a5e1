#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/disk.h"
#include "faro/shuffle/detail/pieces.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

/// A scratch file, removed on destruction. Its checksums stay in memory. It is open only while a
/// page is written or read, so any number of spills take no file descriptors.
class Spill {
 public:
  static constexpr std::size_t kPage = 64 * kKiB;

  Spill(Spill&& other) noexcept;
  Spill& operator=(Spill&& other) noexcept;
  ~Spill();

  std::uint64_t size() const { return size_; }

 private:
  friend class SpillWriter;
  friend class SpillReader;
  explicit Spill(Scratch& scratch);

  Disk* disk_;
  std::string path_;
  std::uint64_t size_ = 0;
  std::vector<std::uint32_t> checksums_;
};

class SpillWriter {
 public:
  explicit SpillWriter(const TaskScope& scope);

  void write(ByteView bytes);
  /// The last call.
  Spill finish();

 private:
  void write_page();

  TaskScope scope_;
  Reservation memory_;
  Spill spill_;
  Buffer page_;
};

/// Gives a spill's pages, and throws for one that is cut short or damaged.
class SpillReader final : public ByteSource {
 public:
  /// The spill must stay where it is.
  explicit SpillReader(const Spill& spill) : spill_(&spill) {}

  bool read(Buffer& out) override;

 private:
  const Spill* spill_;
  std::size_t page_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
