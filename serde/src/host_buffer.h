#pragma once

#include "faro/abi/common.h"
#include "faro/base/buffer.h"

namespace faro {

/// Lends a Buffer to a plugin for one call. What the plugin appended is there after destruction.
class HostBuffer : faro_buffer {
 public:
  explicit HostBuffer(Buffer& buffer);
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer() { take_size(); }

  faro_buffer* get() { return this; }

 private:
  void take_size() noexcept;

  Buffer* buffer_;
};

}  // namespace faro
