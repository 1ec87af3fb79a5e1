#pragma once

#include <string_view>
#include <utility>
#include "faro/base/buffer.h"
#include "faro/base/error.h"

#pragma GCC visibility push(default)

namespace faro {

/// Takes values off the front of some bytes, which outlive it and what it returns.
class ByteCursor {
 public:
  /// `cut_short` is the message of the bad_data error for bytes that end too soon.
  ByteCursor(ByteView bytes, const char* cut_short) : rest_(bytes), cut_short_(cut_short) {}

  bool empty() const { return rest_.empty(); }
  ByteView rest() const { return rest_; }

  ByteView take(std::size_t size) {
    if (size > rest_.size()) throw Error(ErrorCode::bad_data, cut_short_);
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }
  template <class T>
  T le() {
    return load_le<T>(take(sizeof(T)).data());
  }
  /// What append_sized wrote.
  std::string_view sized() { return as_text(take(le<std::uint32_t>())); }
  /// A text that ends with a NUL, which is taken too.
  std::string_view terminated() {
    const std::string_view text = as_text(take(as_text(rest_).find('\0')));
    take(1);
    return text;
  }

 private:
  ByteView rest_;
  const char* cut_short_;
};

/// Appends the text after its size, as LE32.
inline void append_sized(Buffer& out, std::string_view text) {
  out.append_le(static_cast<std::uint32_t>(text.size()));
  out.append(as_bytes(text));
}

}  // namespace faro

#pragma GCC visibility pop
