#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "faro/shuffle/detail/arrow_abi.h"

namespace faro::arrow {

/// An Arrow type, as far as moving its values needs it.
struct ArrowType {
  /// From `list` on they have children, and from `fixed_list` on no offsets into them.
  enum class Layout : std::uint8_t {
    null,
    bits,
    fixed,
    binary,
    binary_view,
    list,
    list_view,
    fixed_list,
    record,
  };
  static constexpr std::size_t kMaxDepth = 64;
  /// A binary view has this many bytes, and holds a value of up to `kInlineSize` itself.
  static constexpr std::size_t kViewSize = 16;
  static constexpr std::size_t kInlineSize = 12;

  Layout layout = Layout::null;
  /// The bytes of a fixed value, the elements of a fixed list, or else the bytes of a length.
  std::size_t width = 0;
  std::string format;
  std::string name;  ///< Only of a struct's field: producers differ in what they call the others.
  std::string path;  ///< For messages.
  std::vector<ArrowType> children;

  /// Throws for a type that faro cannot carry.
  static ArrowType of(const ArrowSchema& schema);

  /// The formats and names, such as "+s(id:l,tags:+l(u))".
  std::string text() const;
  std::uint64_t digest() const;
  /// A binary view has its buffers of data besides.
  std::int64_t buffer_count() const;
  /// Throws unless the array has the shape of this type.
  void check(const ArrowArray& array) const;
  [[noreturn]] void reject(const std::string& fault) const;
};

using Layout = ArrowType::Layout;

}  // namespace faro::arrow
