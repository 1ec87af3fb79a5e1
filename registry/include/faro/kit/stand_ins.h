#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <unordered_map>
#include <utility>
#include <vector>

#include "faro/abi/type.h"
#include "faro/kit/boundary.h"

namespace faro::kit {

/// Owns one constructed object of a described type, or none. The object never moves.
class Object {
 public:
  Object() = default;
  explicit Object(const faro_type& type)
      : memory_(::operator new(type.size, std::align_val_t{type.alignment}), Free{&type, false}) {
    call(type.construct, &type, memory_.get(), std::size_t{1});
    memory_.get_deleter().constructed = true;
  }

  std::uint8_t* get() const { return static_cast<std::uint8_t*>(memory_.get()); }

 private:
  struct Free {
    const faro_type* type;
    bool constructed;
    void operator()(void* memory) const {
      if (constructed) type->destroy(type, memory, 1);
      ::operator delete(memory, std::align_val_t{type->alignment});
    }
  };

  std::unique_ptr<void, Free> memory_;
};

/// The scratch objects through which an encoder or a decoder reaches maps and stand-ins. They are
/// kept for the next record.
class StandIns {
  friend class StandIn;
  struct Stack {
    std::vector<Object> objects;
    std::size_t used = 0;
  };

  std::unordered_map<const faro_type*, Stack> stacks_;
};

/// Borrows a scratch object for a type of kind FARO_KIND_MAP or FARO_KIND_STAND_IN. It lives on the
/// stack, and a type that contains itself may have several at once.
class StandIn {
 public:
  StandIn(StandIns& scratch, const faro_type& type)
      : type_(&type), stack_(&scratch.stacks_[&type]) {
    if (stack_->used == stack_->objects.size()) stack_->objects.emplace_back(*type.element);
    object_ = stack_->objects[stack_->used++].get();
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { --stack_->used; }

  /// An object of the type's `element`.
  std::uint8_t* get() const { return object_; }
  void take_from(const void* object) const {
    call(type_->to_stand_in, type_, object, type_->size, std::size_t{1}, object_);
  }
  void give_to(void* object) const {
    call(type_->from_stand_in, type_, object, type_->size, std::size_t{1}, object_);
  }

 private:
  const faro_type* type_;
  StandIns::Stack* stack_;
  std::uint8_t* object_ = nullptr;
};

}  // namespace faro::kit
