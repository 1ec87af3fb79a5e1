#include "arrow/decoder.h"

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/varint.h"
#include "faro/base/error.h"
#include "faro/shuffle/detail/aligned_buffer.h"

namespace faro::arrow {
namespace {

constexpr const char* kMalformed = "a block does not hold rows of this Arrow type";

[[noreturn]] void malformed() { throw Error(ErrorCode::bad_data, kMalformed); }

// Arrow counts in signed numbers. Nulls take no bytes, so a frame's size does not bound a count.
std::size_t sum(std::size_t a, std::size_t b) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) malformed();
  return static_cast<std::size_t>(result);
}

std::size_t product(std::size_t a, std::size_t b) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) malformed();
  return static_cast<std::size_t>(result);
}

const std::uint8_t* take(ByteCursor& frame, std::size_t count, std::size_t width = 1) {
  return frame.take(product(count, width)).data();
}

void append_bytes(AlignedBuffer& out, const std::uint8_t* bytes, std::size_t size) {
  copy_bytes(out.extend(size), bytes, size);
}

// Appends `count` bits to the `have` in `out`: those of `bits`, or if that is null, ones.
void append_bits(AlignedBuffer& out, std::size_t have, const std::uint8_t* bits,
                 std::size_t count) {
  const std::size_t shift = have % 8;
  const std::size_t bytes = (count + 7) / 8;
  unsigned carry = shift == 0 ? 0 : out.data()[have / 8] & ((1U << shift) - 1);
  out.truncate(have / 8);
  std::uint8_t* const to = out.extend(bytes + 1);
  for (std::size_t i = 0; i < bytes; ++i) {
    const unsigned shifted = (bits != nullptr ? unsigned{bits[i]} : 0xFFU) << shift | carry;
    to[i] = static_cast<std::uint8_t>(shifted);
    carry = shifted >> 8;
  }
  to[bytes] = static_cast<std::uint8_t>(carry);
}

}  // namespace

/// Builds one array, and then is its `private_data`.
class ArrowDecoder::Column {
 public:
  Column(const ArrowType& type, const std::shared_ptr<MemoryBudget>& budget)
      : type_(&type), validity_(budget), first_(budget), second_(budget) {
    for (const ArrowType& child : type.children) {
      children_.push_back(std::make_unique<Column>(child, budget));
    }
    if (type.layout == Layout::binary || type.layout == Layout::list) {
      std::memset(first_.extend(type.width), 0, type.width);
    }
  }
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column() {
    // The consumer may have moved some children out.
    for (ArrowArray& child : child_arrays_) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::size_t length() const { return length_; }

  void append(ByteCursor& frame, std::size_t count) {
    if (count == 0) return;
    const std::size_t length = sum(length_, count);
    if (type_->layout == Layout::null) {
      nulls_ += count;
    } else {
      append_validity(frame, count);
      append_values(frame, count);
    }
    length_ = length;
  }

  static void give(std::unique_ptr<Column> column, ArrowArray& array) {
    Column& self = *column;
    self.child_arrays_.resize(self.children_.size());
    for (std::size_t i = 0; i < self.children_.size(); ++i) {
      give(std::move(self.children_[i]), self.child_arrays_[i]);
      self.child_pointers_.push_back(&self.child_arrays_[i]);
    }
    const std::int64_t buffer_count = self.list_buffers();
    array = {.length = static_cast<std::int64_t>(self.length_),
             .null_count = static_cast<std::int64_t>(self.nulls_),
             .n_buffers = buffer_count,
             .n_children = std::ssize(self.child_pointers_),
             .buffers = self.buffers_.data(),
             .children = self.child_pointers_.data(),
             .release = release,
             .private_data = column.release()};
  }

 private:
  static void release(ArrowArray* array) {
    delete static_cast<Column*>(array->private_data);
    array->release = nullptr;
  }

  // Returns the number of buffers. An empty one is not NULL, since some consumers refuse that.
  std::int64_t list_buffers() {
    const std::int64_t count = type_->buffer_count();
    viewed_bytes_ = static_cast<std::int64_t>(second_.size());
    if (count > 1) first_.extend(0);
    if (count > 2) second_.extend(0);
    buffers_ = {validity_.data(), first_.data(), second_.data(), &viewed_bytes_};
    return type_->layout == Layout::binary_view ? count + 1 : count;
  }

  // There is no bitmap before the first null.
  void append_validity(ByteCursor& frame, std::size_t count) {
    if (*take(frame, 1) == 0) {
      if (validity_.size() > 0) append_bits(validity_, length_, nullptr, count);
      return;
    }
    const std::size_t bytes = (count + 7) / 8;
    const std::uint8_t* const bits = take(frame, bytes);
    if (count % 8 != 0 && bits[bytes - 1] >> count % 8 != 0) malformed();
    if (validity_.size() == 0) append_bits(validity_, 0, nullptr, length_);
    append_bits(validity_, length_, bits, count);
    nulls_ += count;
    for (std::size_t i = 0; i < bytes; ++i) nulls_ -= std::popcount(bits[i]);
  }

  void append_values(ByteCursor& frame, std::size_t count) {
    const std::size_t width = type_->width;
    switch (type_->layout) {
      case Layout::bits: return append_bits(first_, length_, take(frame, (count + 7) / 8), count);
      case Layout::fixed: return append_bytes(first_, take(frame, count, width), count * width);
      case Layout::binary_view: return append_views(frame, count);
      case Layout::fixed_list: return children_[0]->append(frame, product(count, width));
      case Layout::record:
        for (const std::unique_ptr<Column>& child : children_) child->append(frame, count);
        return;
      default: break;
    }
    const std::uint8_t* const lengths = take(frame, count, width);
    const std::size_t total = width == 4 ? append_offsets<std::uint32_t>(lengths, count)
                                         : append_offsets<std::uint64_t>(lengths, count);
    if (type_->layout == Layout::binary) return append_bytes(second_, take(frame, total), total);
    if (type_->layout == Layout::list_view) append_bytes(second_, lengths, count * width);
    children_[0]->append(frame, total);
  }

  // Returns the sum of the lengths. A list view has each list's start, and the others its end.
  template <class Offset>
  std::size_t append_offsets(const std::uint8_t* lengths, std::size_t count) {
    const bool starts = type_->layout == Layout::list_view;
    const std::size_t before = children_.empty() ? second_.size() : children_[0]->length_;
    auto* const offsets = first_.extend<Offset>(count);
    std::size_t end = before;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t start = end;
      end = sum(end, load_le<Offset>(lengths + i * sizeof(Offset)));
      offsets[i] = static_cast<Offset>(starts ? start : end);
    }
    if (sizeof(Offset) == 4) check_offset(end);
    return end - before;
  }

  void append_views(ByteCursor& frame, std::size_t count) {
    const std::uint8_t* const lengths = take(frame, count, 4);
    std::uint8_t* view = first_.extend(count * ArrowType::kViewSize);
    std::memset(view, 0, count * ArrowType::kViewSize);
    for (std::size_t i = 0; i < count; ++i, view += ArrowType::kViewSize) {
      const auto size = load_le<std::uint32_t>(lengths + 4 * i);
      const std::uint8_t* const bytes = take(frame, size);
      store_le(view, size);
      if (size <= ArrowType::kInlineSize) {
        copy_bytes(view + 4, bytes, size);
        continue;
      }
      std::memcpy(view + 4, bytes, 4);
      check_offset(second_.size());
      store_le(view + 12, static_cast<std::uint32_t>(second_.size()));
      append_bytes(second_, bytes, size);
    }
  }

  // Overlapping list views are copied apart, so the offsets can outgrow their type.
  void check_offset(std::size_t offset) const {
    if (offset <= INT32_MAX) return;
    throw Error(ErrorCode::unsupported, "one row of " + type_->path + " outgrows 32-bit offsets");
  }

  const ArrowType* type_;  // Not used once the array is given away.
  std::size_t length_ = 0;
  std::size_t nulls_ = 0;
  AlignedBuffer validity_;
  AlignedBuffer first_;   // Values, offsets or views.
  AlignedBuffer second_;  // Bytes, or the sizes of a list view.
  std::vector<std::unique_ptr<Column>> children_;

  std::array<const void*, 4> buffers_{};
  std::int64_t viewed_bytes_ = 0;
  std::vector<ArrowArray> child_arrays_;
  std::vector<ArrowArray*> child_pointers_;
};

ArrowDecoder::ArrowDecoder(const ArrowType& type, const std::shared_ptr<MemoryBudget>& budget)
    : root_(std::make_unique<Column>(type, budget)) {}

ArrowDecoder::~ArrowDecoder() = default;

void ArrowDecoder::append(ByteView bytes) {
  ByteCursor frame(bytes, kMalformed);
  const std::uint64_t count = read_varint([&] { return *take(frame, 1); });
  root_->append(frame, count);
  if (!frame.empty()) malformed();
}

std::size_t ArrowDecoder::rows() const { return root_->length(); }

void ArrowDecoder::finish(ArrowArray& array) { Column::give(std::move(root_), array); }

}  // namespace faro::arrow
