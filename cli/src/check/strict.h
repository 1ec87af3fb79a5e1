#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/registry/component.h"

/// A host that gives a plugin what the ABI promises and nothing more.
namespace faro::cli::check {

/// Lends a copy of bytes that ends at a guard page, and overwrites the copy afterwards.
class GuardedBuffer {
 public:
  GuardedBuffer() = default;
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  /// The copy lasts until the next call.
  ByteView lend(ByteView bytes);
  void poison();

 private:
  std::uint8_t* pages_ = nullptr;
  std::size_t room_ = 0;
  MutableByteView lent_;
};

/// Feeds a stream to a reader, `piece` more bytes at a time. `read` takes what it uses off the
/// front of its input. Returns what is left at the end.
Bytes feed(ByteView stream, std::size_t piece, const std::function<void(ByteView&)>& read);

/// Copies of a stream with some bytes changed, many of them to what makes a huge length.
std::vector<Bytes> damaged_copies(ByteView stream, std::size_t count);

/// A codec or serializer whose output buffer has no byte to spare and moves when it grows. A call
/// that misuses the buffer, or fails without a message, fails with FARO_FAILED and the reason. A
/// process has one such component.
Component strict(const Component& component);

}  // namespace faro::cli::check
