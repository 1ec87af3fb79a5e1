#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "faro/base/disk.h"
#include "faro/shuffle/detail/pieces.h"
#include "faro/shuffle/detail/sidecar.h"

namespace faro::cli {

/// A range of an open file. Reading uses it up, so each reader takes a copy.
class Extent final : public ByteSource {
 public:
  Extent(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), left_(size) {}

  /// Appends what one of a sidecar's checksums covers.
  bool read(Buffer& out) override {
    const std::size_t size = std::min<std::uint64_t>(left_, kChecksumChunk);
    if (size == 0) return false;
    file_->read_exactly(offset_, {out.room(size), size});
    out.commit(size);
    offset_ += size;
    left_ -= size;
    return true;
  }

 private:
  std::shared_ptr<const File> file_;
  std::uint64_t offset_;
  std::uint64_t left_;
};

/// Opens an extent on demand, because there may be too many to keep open.
using Opener = std::function<Extent()>;

}  // namespace faro::cli
