#include "runs.h"

#include <algorithm>

#include "faro/kit/boundary.h"

namespace faro::packed {

Length get_length(const std::uint8_t* in, std::size_t available) {
  std::size_t size = 0;
  const std::size_t value = read_varint([&] {
    if (size == kMaxLengthSize)
      throw Error(ErrorCode::bad_data, "a length takes more than 8 bytes");
    return size++ < available ? in[size - 1] : std::uint8_t{0};
  });
  if (size > available) return {};
  if (size > 1 && in[size - 1] == 0)
    throw Error(ErrorCode::bad_data, "a length has a needless last byte");
  return {value, size};
}

void copy_column(std::uint8_t* to, std::size_t to_stride, const std::uint8_t* from,
                 std::size_t from_stride, std::size_t size, std::size_t count) {
  if (size == to_stride && size == from_stride) {
    copy_bytes(to, from, size * count);
    return;
  }
  // The compiler takes the choice by size out of this loop.
  for (std::size_t i = 0; i < count; ++i) {
    copy_bytes(to + i * to_stride, from + i * from_stride, size);
  }
}

void store_runs(const Step& run, std::uint8_t* objects, std::size_t stride, std::size_t count,
                const faro_span* items) {
  if (run.element == nullptr) {
    kit::call(run.type->assign, run.type, objects + run.offset, stride, count, items);
    return;
  }
  faro_span elements[kBatch];
  std::copy_n(items, count, elements);
  kit::call(run.type->resize, run.type, objects + run.offset, stride, count, elements);
  for (std::size_t i = 0; i < count; ++i) {
    copy_bytes(elements[i].data, items[i].data, items[i].size * run.size);
  }
}

}  // namespace faro::packed
