#include "faro/shuffle/detail/spill.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/base/checksum.h"
#include "faro/base/text.h"

namespace faro {

Spill::Spill(Scratch& scratch) : disk_(&scratch.disk()), path_(scratch.unique_path("spill_")) {}

Spill::Spill(Spill&& other) noexcept
    : disk_(other.disk_),
      path_(std::exchange(other.path_, {})),
      size_(other.size_),
      checksums_(std::move(other.checksums_)) {}

Spill& Spill::operator=(Spill&& other) noexcept {
  std::swap(disk_, other.disk_);
  std::swap(path_, other.path_);
  std::swap(size_, other.size_);
  std::swap(checksums_, other.checksums_);
  return *this;
}

Spill::~Spill() {
  if (!path_.empty()) disk_->remove(path_);
}

SpillWriter::SpillWriter(const TaskScope& scope)
    : scope_(scope), memory_(scope.memory), spill_(scope.scratch) {
  memory_.require(Spill::kPage, "a spill's buffer");
  page_.room(Spill::kPage);
}

void SpillWriter::write(ByteView bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), Spill::kPage - page_.size());
    page_.append(bytes.first(size));
    bytes = bytes.subspan(size);
    if (page_.size() == Spill::kPage) write_page();
  }
}

void SpillWriter::write_page() {
  scope_.cancel.check();
  const std::unique_ptr<File> file = spill_.disk_->open(spill_.path_, OpenMode::append);
  file->append(page_.view());
  file->close();
  spill_.checksums_.push_back(crc32c(page_.view()));
  spill_.size_ += page_.size();
  page_.clear();
}

Spill SpillWriter::finish() {
  if (!page_.empty()) write_page();
  scope_.metrics.spills += spill_.size_ > 0 ? 1 : 0;
  scope_.metrics.spilled_bytes += spill_.size_;
  return std::move(spill_);
}

bool SpillReader::read(Buffer& out) {
  if (page_ == spill_->checksums_.size()) return false;
  const std::uint64_t offset = page_ * Spill::kPage;
  const std::size_t size = std::min<std::uint64_t>(Spill::kPage, spill_->size_ - offset);
  const MutableByteView page(out.room(size), size);
  spill_->disk_->open(spill_->path_, OpenMode::read)->read_exactly(offset, page);
  if (crc32c(page) != spill_->checksums_[page_++]) {
    throw Error(ErrorCode::bad_data, fmt::format("{} is damaged in the {} bytes from byte {}",
                                                 quote_if_needed(spill_->path_), size, offset));
  }
  out.commit(size);
  return true;
}

}  // namespace faro
