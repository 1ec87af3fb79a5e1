#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/core/emit.h"
#include "faro/shuffle/detail/pair_kernels.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// `Make` takes two pointers, and gives an Out or references to its parts.
template <class Left, class Right, class Out, class Make>
class PairingOf final : public Pairing {
 public:
  explicit PairingOf(Sink& out) : buffer_(out) {}

  void push(const void* const* left, const void* const* right, std::size_t count,
            ByteView backing) override {
    buffer_.set_backing(backing);
    for (std::size_t i = 0; i < count; ++i) {
      buffer_.add(Make()(static_cast<const Left*>(left[i]), static_cast<const Right*>(right[i])));
    }
    buffer_.flush();
  }

 private:
  BatchBuffer<Out> buffer_;
};

}  // namespace faro::detail

#pragma GCC visibility pop
