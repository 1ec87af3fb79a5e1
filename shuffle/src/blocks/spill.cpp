#include "faro/shuffle/detail/spill.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/base/checksum.h"

namespace faro {

Spill::Spill(Scratch& scratch) : disk_(&scratch.disk()), path_(scratch.unique_path("spill_")) {}

Spill::Spill(Spill&& other) noexcept
    : disk_(other.disk_), path_(std::exchange(other.path_, {})), size_(other.size_) {}

Spill& Spill::operator=(Spill&& other) noexcept {
  std::swap(disk_, other.disk_);
  std::swap(path_, other.path_);
  std::swap(size_, other.size_);
  return *this;
}

Spill::~Spill() {
  if (!path_.empty()) disk_->remove(path_);
}

std::uint32_t Spill::seed() const { return crc32c(as_bytes(path_)); }

SpillWriter::SpillWriter(const TaskScope& scope)
    : scope_(scope),
      memory_(scope.memory),
      spill_(scope.scratch),
      pages_(spill_.seed(), Spill::kPage, [this](ByteView frame) { write_page(frame); }) {
  memory_.require(Spill::kPage, "a spill's buffer");
}

void SpillWriter::write_page(ByteView frame) {
  scope_.cancel.check();
  const std::unique_ptr<File> file = spill_.disk_->open(spill_.path_, OpenMode::append);
  file->append(frame);
  file->close();
  spill_.size_ += frame.size() - kFrameOverhead;
}

Spill SpillWriter::finish() {
  pages_.flush();
  scope_.metrics.spills += spill_.size_ > 0 ? 1 : 0;
  scope_.metrics.spilled_bytes += spill_.size_;
  return std::move(spill_);
}

SpillReader::SpillReader(const Spill& spill)
    : spill_(&spill),
      left_(spill.size_),
      pages_([this](std::uint64_t offset,
                    MutableByteView into) { return file_->read_at(offset, into); },
             spill.path_, spill.seed(), 0, Spill::kPage) {}

bool SpillReader::read(Buffer& out) {
  if (left_ == 0) return false;
  file_ = spill_->disk_->open(spill_->path_, OpenMode::read);
  left_ -= pages_.read_frame(out);
  file_.reset();
  return true;
}

}  // namespace faro
