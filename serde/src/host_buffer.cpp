#include "host_buffer.h"

#include <algorithm>

#include "faro/kit/boundary.h"

namespace faro {

HostBuffer::HostBuffer(Buffer& buffer)
    : faro_buffer{sizeof(faro_buffer), buffer.data(), buffer.size(), buffer.capacity(), nullptr},
      buffer_(&buffer) {
  reserve = [](faro_buffer* table, std::size_t bytes, faro_error* error) {
    auto& self = *static_cast<HostBuffer*>(table);
    return kit::guard(error, [&] {
      self.take_size();
      self.buffer_->room(bytes);
      self.data = self.buffer_->data();
      self.capacity = self.buffer_->capacity();
    });
  };
}

void HostBuffer::take_size() noexcept {
  buffer_->clear();
  buffer_->commit(std::min(size, buffer_->capacity()));
}

}  // namespace faro
