#pragma once

#include <cstddef>
#include <memory>

#include "arrow/type.h"
#include "faro/base/bytes.h"
#include "faro/base/memory.h"

namespace faro::arrow {

/// Joins the frames of an ArrowEncoder into one array.
class ArrowDecoder {
 public:
  /// The type outlives it, but need not outlive the array.
  ArrowDecoder(const ArrowType& type, const std::shared_ptr<MemoryBudget>& budget);
  ArrowDecoder(const ArrowDecoder&) = delete;
  ArrowDecoder& operator=(const ArrowDecoder&) = delete;
  ~ArrowDecoder();

  void append(ByteView bytes);
  std::size_t rows() const;
  /// The last call. The array and each of its children own their buffers.
  void finish(ArrowArray& array);

 private:
  class Column;
  std::unique_ptr<Column> root_;
};

}  // namespace faro::arrow
