#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "faro/base/buffer.h"
#include "faro/base/error.h"
#include "faro/kit/codec.h"

/// What the codecs whose streams are independent blocks have in common.
namespace faro::codec {

/// Cuts input into blocks, however it arrives. It copies only a block that is not yet complete.
class BlockCutter {
 public:
  explicit BlockCutter(std::size_t block_size) : block_size_(block_size) {}

  /// Calls `write(ByteView)` for each block that is due. No block is empty.
  template <class Write>
  void cut(ByteView input, kit::Then then, Write write) {
    const bool may_hold = then == kit::Then::go_on;
    if (!held_.empty()) [[unlikely]] {
      held_.append(take(input, block_size_ - held_.size()));
      if (may_hold && held_.size() < block_size_) return;
      write(held_.view());
      held_.clear();
    }
    const std::size_t least = may_hold ? block_size_ : 1;
    while (input.size() >= least) write(take(input, block_size_));
    held_.append(input);
  }

 private:
  static ByteView take(ByteView& input, std::size_t most) {
    const ByteView front = input.first(std::min(most, input.size()));
    input = input.subspan(front.size());
    return front;
  }

  std::size_t block_size_;
  Buffer held_;
};

/// The loop of a `decompress`. `read(ByteView)` appends the block that starts there to `out` and
/// returns its stored size, or returns 0 if it is incomplete.
template <class Read>
void read_blocks(ByteView input, std::size_t& consumed, std::size_t enough, kit::Output out,
                 Read read) {
  const std::size_t before = out.size();
  while (consumed < input.size() && out.size() - before < enough) {
    const std::size_t size = read(input.subspan(consumed));
    if (size == 0) return;
    consumed += size;
  }
}

/// Whether `input` starts with `magic`, or with as much of it as has arrived.
inline bool may_start_with(ByteView input, std::string_view magic) {
  const std::string_view text = as_text(input);
  return text.size() >= magic.size() ? text.starts_with(magic) : magic.starts_with(text);
}

template <class... Arguments>
[[noreturn, gnu::cold]] void bad_data(fmt::format_string<Arguments...> cause,
                                      Arguments... arguments) {
  throw Error(ErrorCode::bad_data, fmt::vformat(cause, fmt::make_format_args(arguments...)));
}

}  // namespace faro::codec
