// A chunk as bytes: for each array its length, whether it has a validity, its buffers, and then its
// children. Each part is padded to 8 bytes, so that a reader can use it in place.

#include <algorithm>
#include <cstring>

#include "faro/base/error.h"
#include "run/arrow_layout.h"

namespace faro::sql {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);

std::size_t padded(std::size_t bytes) { return (bytes + kWord - 1) / kWord * kWord; }

void put_padded(Buffer& out, const void* data, std::size_t bytes) {
  if (bytes == 0) return;
  std::uint8_t* const to = out.room(padded(bytes));
  std::memcpy(to, data, bytes);
  std::memset(to + bytes, 0, padded(bytes) - bytes);
  out.commit(padded(bytes));
}

void expect_intact(bool intact) {
  if (!intact) throw Error(ErrorCode::bad_data, "the bytes of a chunk are damaged");
}

const std::uint64_t* take_padded(ByteView& bytes, std::uint64_t count, std::size_t width) {
  expect_intact(count <= bytes.size() / width && padded(count * width) <= bytes.size());
  const auto* const taken = reinterpret_cast<const std::uint64_t*>(bytes.data());
  bytes = bytes.subspan(padded(count * width));
  return taken;
}

}  // namespace

void ArrowLayout::serialize(const Chunk& chunk, Buffer& out) {
  show(chunk);
  write(out);
}

const ArrowArray& ArrowLayout::deserialize(ByteView& bytes) {
  read(bytes);
  expect_intact(length() > 0 && length() <= kChunkRows);
  return array_;
}

void ArrowLayout::write(Buffer& out) const {
  out.append_le<std::uint64_t>(length());
  out.append_le<std::uint64_t>(validity() != nullptr ? 1 : 0);
  if (validity() != nullptr) put_padded(out, validity(), (length() + 7) / 8);
  if (kind_ == Kind::fixed) {
    put_padded(out, buffers_[1], length() * width_);
  } else if (kind_ == Kind::string) {
    put_padded(out, offsets_.data(), (length() + 1) * kWord);
    put_padded(out, text_.data(), text_.size());
  } else if (kind_ == Kind::list) {
    put_padded(out, offsets_.data(), length() * kWord);
    put_padded(out, sizes_.data(), length() * kWord);
  }
  for (const auto& child : children_) child->write(out);
}

void ArrowLayout::read(ByteView& bytes) {
  const std::uint64_t* const header = take_padded(bytes, 2, kWord);
  const std::uint64_t rows = header[0];
  expect_intact(rows <= UINT32_MAX);
  array_.length = static_cast<std::int64_t>(rows);
  buffers_[0] = header[1] != 0 ? take_padded(bytes, (rows + 7) / 8, 1) : nullptr;
  std::uint64_t child_rows = kind_ == Kind::fixed_list ? rows * width_ : rows;
  if (kind_ == Kind::fixed) {
    buffers_[1] = take_padded(bytes, rows, width_);
  } else if (kind_ == Kind::string) {
    const std::span ends(take_padded(bytes, rows + 1, kWord), rows + 1);
    expect_intact(std::ranges::is_sorted(ends));
    buffers_[1] = ends.data();
    buffers_[2] = take_padded(bytes, ends.back(), 1);
  } else if (kind_ == Kind::list) {
    const std::uint64_t* const offsets = take_padded(bytes, rows, kWord);
    const std::uint64_t* const sizes = take_padded(bytes, rows, kWord);
    buffers_[1] = offsets;
    buffers_[2] = sizes;
    child_rows = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      expect_intact(offsets[row] <= UINT32_MAX && sizes[row] <= UINT32_MAX);
      child_rows = std::max(child_rows, offsets[row] + sizes[row]);
    }
  }
  for (const auto& child : children_) {
    child->read(bytes);
    expect_intact(child->length() == child_rows);
  }
}

}  // namespace faro::sql
