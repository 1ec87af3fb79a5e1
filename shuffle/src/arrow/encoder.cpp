#include "arrow/encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "blocks/arguments.h"
#include "faro/base/detail/varint.h"

namespace faro::arrow {
namespace {

constexpr std::size_t kSliceRows = 32768;
// A frame of several rows has at most this many bytes, as has each list of indexes for it.
constexpr std::size_t kFrameBytes = 256 * kKiB;

bool bit(const std::uint8_t* bits, std::size_t index) {
  return (bits[index / 8] >> (index % 8) & 1) != 0;
}

// Returns how many are set.
std::size_t gather_bits(AlignedBuffer& out, const std::uint8_t* bits,
                        std::span<const std::size_t> rows, std::size_t base) {
  std::uint8_t* to = out.extend((rows.size() + 7) / 8);
  std::size_t set = 0;
  for (std::size_t first = 0; first < rows.size(); first += 8) {
    unsigned byte = 0;
    for (std::size_t i = first; i < std::min(first + 8, rows.size()); ++i) {
      const unsigned value = bit(bits, base + rows[i]) ? 1 : 0;
      byte |= value << (i - first);
      set += value;
    }
    *to++ = static_cast<std::uint8_t>(byte);
  }
  return set;
}

template <class T>
void gather(std::uint8_t* to, const std::uint8_t* from, std::span<const std::size_t> rows) {
  for (const std::size_t row : rows) {
    store_le(to, load_le<T>(from + row * sizeof(T)));
    to += sizeof(T);
  }
}

}  // namespace

/// Some slots of an array: each of `rows`, plus `base`.
struct ArrowEncoder::Selection {
  struct Range {
    std::int64_t start = 0;
    std::int64_t size = 0;
  };

  const ArrowType& type;
  const ArrowArray& array;
  Indexes rows;
  std::size_t base;
  const std::uint8_t* validity;  ///< Null if all are valid.

  const std::uint8_t* buffer(std::int64_t index) const {
    return static_cast<const std::uint8_t*>(array.buffers[index]);
  }
  std::int64_t number(std::int64_t index, std::size_t slot) const {
    const std::uint8_t* at = buffer(index) + slot * type.width;
    return type.width == 4 ? load_le<std::int32_t>(at) : load_le<std::int64_t>(at);
  }
  const std::uint8_t* view(std::size_t row) const {
    return buffer(1) + (base + row) * ArrowType::kViewSize;
  }

  /// Where a value's bytes or a list's elements are. What a null slot says may be anything.
  Range range(std::size_t row) const {
    const std::size_t slot = base + row;
    if (validity != nullptr && !bit(validity, slot)) return {};
    if (type.layout == Layout::binary_view) return {0, load_le<std::int32_t>(view(row))};
    const std::int64_t start = number(1, slot);
    if (type.layout == Layout::list_view) return {start, number(2, slot)};
    const std::int64_t end = number(1, slot + 1);
    return {start, start < 0 || end < start ? -1 : end - start};
  }

  const std::uint8_t* viewed_bytes(std::size_t row, std::int64_t size) const {
    if (size <= static_cast<std::int64_t>(ArrowType::kInlineSize)) return view(row) + 4;
    const std::int64_t index = load_le<std::int32_t>(view(row) + 8);
    const std::int64_t start = load_le<std::int32_t>(view(row) + 12);
    // The buffers of data lie between the views and the buffer of their sizes.
    if (index < 0 || index >= array.n_buffers - 3 || start < 0 ||
        start + size > load_le<std::int64_t>(buffer(array.n_buffers - 1) + 8 * index)) {
      type.reject("has a view that points outside its buffers");
    }
    return buffer(2 + index) + start;
  }
};

ArrowEncoder::ArrowEncoder(ArrowType type, std::uint32_t partitions,
                           std::shared_ptr<MemoryBudget> budget)
    : type_(std::move(type)),
      partitions_(partitions),
      budget_(std::move(budget)),
      counts_(budget_),
      present_(budget_),
      order_(budget_),
      frame_(budget_),
      frame_rows_(kSliceRows),
      hasher_(budget_) {
  std::fill_n(counts_.extend<std::uint32_t>(partitions), partitions, 0);
}

std::uint64_t ArrowEncoder::write(const ArrowArray& array, const std::uint32_t* partitions,
                                  RowFramer& frames) {
  if (array.release == nullptr) wrong_call("the Arrow array was released");
  type_.check(array);
  const std::span ids = given(partitions, static_cast<std::size_t>(array.length), "partitions");
  for (std::size_t first = 0; first < ids.size(); first += kSliceRows) {
    write_slice(array, first, ids.subspan(first, std::min(kSliceRows, ids.size() - first)), frames);
  }
  // One large row may have grown them.
  frame_.reset(4 * kFrameBytes);
  for (AlignedBuffer& indexes : elements_) indexes.reset(4 * kFrameBytes);
  hasher_.trim(4 * kFrameBytes);
  return std::exchange(checksum_, 0);
}

// A counting sort that touches only the partitions that occur, since there may be millions.
void ArrowEncoder::write_slice(const ArrowArray& array, std::size_t first,
                               std::span<const std::uint32_t> partitions, RowFramer& frames) {
  present_.truncate(0);
  order_.truncate(0);
  auto* const counts = reinterpret_cast<std::uint32_t*>(counts_.data());
  auto* const found =
      present_.extend<std::uint32_t>(std::min<std::size_t>(partitions.size(), partitions_));
  auto* const order = order_.extend<std::size_t>(partitions.size());
  std::size_t distinct = 0;
  for (const std::uint32_t partition : partitions) {
    if (partition >= partitions_) {
      wrong_call(
          fmt::format("a row goes to partition {}, but there are only {}", partition, partitions_));
    }
    if (counts[partition]++ == 0) found[distinct++] = partition;
  }
  const std::span present(found, distinct);
  std::uint32_t start = 0;
  for (const std::uint32_t partition : present) start += std::exchange(counts[partition], start);
  for (std::size_t i = 0; i < partitions.size(); ++i) order[counts[partitions[i]]++] = first + i;
  start = 0;
  for (const std::uint32_t partition : present) {
    const std::uint32_t end = std::exchange(counts[partition], 0);
    write_partition(array, partition, {order + start, order + end}, frames);
    start = end;
  }
}

void ArrowEncoder::write_partition(const ArrowArray& array, std::uint32_t partition, Indexes rows,
                                   RowFramer& frames) {
  while (!rows.empty()) {
    const std::size_t count = std::min(rows.size(), frame_rows_);
    may_split_ = count > 1;
    frame_.truncate(0);
    std::uint8_t* const start = frame_.extend(kLongestVarint);
    frame_.truncate(static_cast<std::size_t>(write_varint(start, count) - start));
    if (!encode(type_, array, rows.first(count), 0, 0)) {
      frame_rows_ = count / 2;
      continue;
    }
    checksum_ += hasher_.sum(type_, frame_.view(), partition);
    frames.add(partition, frame_.view(), static_cast<std::uint32_t>(count), false);
    rows = rows.subspan(count);
    if (count == frame_rows_ && frame_.size() < kFrameBytes / 4) frame_rows_ += count / 4 + 1;
  }
}

bool ArrowEncoder::fits(std::size_t count, std::size_t width) const {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, width, &bytes) || bytes > SIZE_MAX / 4) throw std::bad_alloc();
  return !may_split_ || frame_.size() + bytes <= kFrameBytes;
}

bool ArrowEncoder::encode(const ArrowType& type, const ArrowArray& array, Indexes rows,
                          std::size_t base, std::size_t depth) {
  if (type.layout == Layout::null || rows.empty()) return true;
  base += static_cast<std::size_t>(array.offset);
  const void* const validity = array.null_count == 0 ? nullptr : array.buffers[0];
  const Selection values{type, array, rows, base, static_cast<const std::uint8_t*>(validity)};
  encode_validity(values);
  switch (type.layout) {
    case Layout::bits: gather_bits(frame_, values.buffer(1), rows, base); return fits(0, 0);
    case Layout::fixed: return encode_fixed(values);
    case Layout::binary:
    case Layout::binary_view: return encode_binary(values);
    case Layout::record: break;
    default: return encode_lists(values, depth);
  }
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    if (!encode(type.children[i], *array.children[i], rows, base, depth)) return false;
  }
  return true;
}

void ArrowEncoder::encode_validity(const Selection& values) {
  *frame_.extend(1) = 0;
  if (values.validity == nullptr) return;
  const std::size_t start = frame_.size();
  if (gather_bits(frame_, values.validity, values.rows, values.base) == values.rows.size()) {
    frame_.truncate(start);
  } else {
    frame_.data()[start - 1] = 1;
  }
}

bool ArrowEncoder::encode_fixed(const Selection& values) {
  const std::size_t width = values.type.width;
  if (!fits(values.rows.size(), width)) return false;
  if (width == 0) return true;
  std::uint8_t* to = frame_.extend(values.rows.size() * width);
  const std::uint8_t* const from = values.buffer(1) + values.base * width;
  switch (width) {
    case 4: gather<std::uint32_t>(to, from, values.rows); break;
    case 8: gather<std::uint64_t>(to, from, values.rows); break;
    default:
      for (const std::size_t row : values.rows) {
        copy_bytes(to, from + row * width, width);
        to += width;
      }
  }
  return true;
}

// Returns their sum.
std::size_t ArrowEncoder::encode_lengths(const Selection& values) {
  const std::size_t width = values.type.width;
  const std::int64_t limit =
      values.type.children.empty() ? INT64_MAX : values.array.children[0]->length;
  std::uint8_t* to = frame_.extend(values.rows.size() * width);
  std::size_t total = 0;
  for (const std::size_t row : values.rows) {
    const auto [start, size] = values.range(row);
    if (size != 0 && (start < 0 || size < 0 || size > limit - start ||
                      __builtin_add_overflow(total, size, &total))) {
      values.type.reject(
          fmt::format("has offsets out of order or out of range at slot {}", values.base + row));
    }
    if (width == 4) {
      store_le(to, static_cast<std::int32_t>(size));
    } else {
      store_le(to, size);
    }
    to += width;
  }
  return total;
}

bool ArrowEncoder::encode_binary(const Selection& values) {
  const std::size_t total = encode_lengths(values);
  if (!fits(total, 1)) return false;
  if (total == 0) return true;
  const bool is_view = values.type.layout == Layout::binary_view;
  const std::uint8_t* const data = values.buffer(2);
  if (!is_view && data == nullptr) values.type.reject("lacks a buffer");
  std::uint8_t* to = frame_.extend(total);
  for (const std::size_t row : values.rows) {
    const auto [start, size] = values.range(row);
    if (size == 0) continue;
    copy_bytes(to, is_view ? values.viewed_bytes(row, size) : data + start,
               static_cast<std::size_t>(size));
    to += size;
  }
  return true;
}

bool ArrowEncoder::encode_lists(const Selection& lists, std::size_t depth) {
  const bool is_fixed = lists.type.layout == Layout::fixed_list;
  const std::size_t each = lists.type.width;
  const std::size_t total = is_fixed ? lists.rows.size() * each : encode_lengths(lists);
  if (!fits(total, sizeof(std::size_t))) return false;
  if (elements_.size() == depth) elements_.emplace_back(budget_);
  elements_[depth].truncate(0);
  auto* const indexes = elements_[depth].extend<std::size_t>(total);
  std::size_t* to = indexes;
  for (const std::size_t row : lists.rows) {
    const Selection::Range range = is_fixed ? Selection::Range{} : lists.range(row);
    const std::size_t size = is_fixed ? each : static_cast<std::size_t>(range.size);
    std::iota(to, to + size,
              is_fixed ? (lists.base + row) * each : static_cast<std::size_t>(range.start));
    to += size;
  }
  return encode(lists.type.children[0], *lists.array.children[0], {indexes, total}, 0, depth + 1);
}

}  // namespace faro::arrow
