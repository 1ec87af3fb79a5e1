#include "faro/serde/objects.h"

#include <utility>

#include "faro/kit/boundary.h"

namespace faro {

Objects::Objects(const faro_type& type, std::size_t count)
    : type_(&type), count_(count), memory_(type.size * count) {
  if (type.alignment > 64) {
    throw Error(ErrorCode::unsupported, "a record cannot be aligned to more than 64 bytes");
  }
  kit::call(type.construct, type_, data(), count);
}

Objects::Objects(Objects&& other) noexcept
    : type_(other.type_),
      count_(std::exchange(other.count_, 0)),
      memory_(std::move(other.memory_)) {}

Objects::~Objects() { type_->destroy(type_, data(), count_); }

}  // namespace faro
