#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/type.h"
#include "faro/base/detail/pages.h"

#pragma GCC visibility push(default)

namespace faro {

/// An array of constructed objects of a type that is known only by its description.
class Objects {
 public:
  Objects(const faro_type& type, std::size_t count);
  Objects(Objects&& other) noexcept;
  Objects& operator=(Objects&&) = delete;
  ~Objects();

  std::size_t size() const { return count_; }
  void* data() const { return memory_.data(); }
  void* at(std::size_t index) const { return memory_.data() + index * type_->size; }

 private:
  const faro_type* type_;
  std::size_t count_;
  Pages memory_;
};

}  // namespace faro

#pragma GCC visibility pop
