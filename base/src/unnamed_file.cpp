#include "faro/base/detail/unnamed_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "faro/base/detail/frames.h"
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

// Each piece is a frame, whose seed is its offset in the file.
std::size_t stored_size(std::size_t size) {
  return size + (size + UnnamedFile::kPiece - 1) / UnnamedFile::kPiece * kFrameOverhead;
}

bool write_at(int file, std::uint64_t offset, ByteView bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(file, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done)));
    if (count < 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace

UnnamedFile::Item::Item(int file, std::uint64_t offset, std::size_t size)
    : process_(getpid()), file_(file), offset_(offset), size_(size) {}

UnnamedFile::Item::~Item() {
  if (process_ != getpid()) return;  // A forked child shares the file with its parent.
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset_),
            static_cast<off_t>(stored_size(size_)));
}

Bytes UnnamedFile::Item::piece(std::size_t offset) const {
  if (offset >= size_) return {};
  Bytes frame(std::min(kPiece, size_ - offset) + kFrameOverhead);
  const std::uint64_t at = offset_ + stored_size(offset);
  if (TEMP_FAILURE_RETRY(pread(file_, frame.data(), frame.size(), static_cast<off_t>(at))) < 0)
    throw_errno("read", "a scratch file");
  if (!is_intact_frame(frame, static_cast<std::uint32_t>(at)))
    throw Error(ErrorCode::bad_data, "a value was damaged on the disk of spark.local.dir");
  return to_bytes(ByteView(frame).subspan(kFrameHeader, frame.size() - kFrameOverhead));
}

Bytes UnnamedFile::Item::whole() const {
  Bytes bytes;
  bytes.reserve(size_);
  while (bytes.size() < size_) {
    const Bytes next = piece(bytes.size());
    bytes.insert(bytes.end(), next.begin(), next.end());
  }
  return bytes;
}

UnnamedFile::~UnnamedFile() {
  if (file_ >= 0) close(file_);
}

std::unique_ptr<UnnamedFile::Item> UnnamedFile::put(ByteView bytes) {
  const std::lock_guard lock(mutex_);
  if (file_ < 0) file_ = create_unnamed(folders_());
  if (file_ < 0) return nullptr;
  // A write past this limit would raise SIGXFSZ.
  rlimit largest{};
  if (getrlimit(RLIMIT_FSIZE, &largest) != 0 || end_ + stored_size(bytes.size()) > largest.rlim_cur)
    return nullptr;
  auto item = std::make_unique<Item>(file_, end_, bytes.size());
  Buffer frame;
  for (std::size_t done = 0; done < bytes.size(); done += kPiece) {
    const std::uint64_t at = end_ + stored_size(done);
    frame.resize(kFrameHeader);
    frame.append(bytes.subspan(done, std::min(kPiece, bytes.size() - done)));
    seal_frame(frame, static_cast<std::uint32_t>(at));
    if (!write_at(file_, at, frame.view())) return nullptr;
  }
  end_ += stored_size(bytes.size());
  return item;
}

}  // namespace faro
