#include "driver/shelf.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "faro/base/checksum.h"
#include "faro/base/error.h"

namespace faro {
namespace {

int create_unnamed(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::string path = folder + "/faro-shared-XXXXXX";
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0) continue;
    unlink(path.c_str());
    return file;
  }
  return -1;
}

}  // namespace

Shelf::Item::Item(int file, std::uint64_t offset, ByteView bytes)
    : process_(getpid()), file_(file), offset_(offset), size_(bytes.size()) {
  for (std::size_t at = 0; at < size_; at += kPiece)
    checksums_.push_back(crc32c(bytes.subspan(at, std::min(kPiece, size_ - at))));
}

Shelf::Item::~Item() {
  if (process_ != getpid()) return;  // A forked child shares the file with its parent.
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset_),
            static_cast<off_t>(size_));
}

Bytes Shelf::Item::piece(std::size_t offset) const {
  if (offset >= size_) return {};
  Bytes bytes(std::min(kPiece, size_ - offset));
  const auto at = static_cast<off_t>(offset_ + offset);
  if (TEMP_FAILURE_RETRY(pread(file_, bytes.data(), bytes.size(), at)) < 0)
    throw_errno("read", "a shared variable");
  if (crc32c(bytes) == checksums_[offset / kPiece]) return bytes;
  throw Error(ErrorCode::bad_data, "a broadcast or accumulator was damaged on the driver's disk");
}

Bytes Shelf::Item::whole() const {
  Bytes bytes;
  bytes.reserve(size_);
  while (bytes.size() < size_) {
    const Bytes next = piece(bytes.size());
    bytes.insert(bytes.end(), next.begin(), next.end());
  }
  return bytes;
}

Shelf::~Shelf() {
  if (file_ >= 0) close(file_);
}

std::unique_ptr<Shelf::Item> Shelf::put(ByteView bytes) {
  const std::lock_guard lock(mutex_);
  if (file_ < 0) file_ = create_unnamed(folders_());
  if (file_ < 0) return nullptr;
  // A write past this limit would raise SIGXFSZ.
  rlimit largest{};
  if (getrlimit(RLIMIT_FSIZE, &largest) != 0 || end_ + bytes.size() > largest.rlim_cur)
    return nullptr;
  auto item = std::make_unique<Item>(file_, end_, bytes);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(file_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(end_ + done)));
    if (count < 0) return nullptr;
    done += static_cast<std::size_t>(count);
  }
  end_ += bytes.size();
  return item;
}

}  // namespace faro
