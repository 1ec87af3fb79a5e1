#pragma once

#include <capnp/common.h>
#include <kj/exception.h>

#include <cstddef>
#include <cstdint>

#include "faro/base/error.h"
#include "plan.h"

/// What the encoder and the decoder share.
namespace faro::capn {

/// While it lives, the library's complaints on this thread are thrown as an Error. Left alone, the
/// library would go on with a default value if another exception is in flight. The library insists
/// that it lies on the real stack, so a function that has one is marked no_sanitize_address.
class StrictErrors : kj::ExceptionCallback {
  void onRecoverableException(kj::Exception&& exception) override;
  void onFatalException(kj::Exception&& exception) override;
};

/// Counts a struct or a list while it lives, and throws beyond kMaxDepth.
class Level {
 public:
  explicit Level(std::size_t& depth);
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --*depth_; }

 private:
  std::size_t* depth_;
};

/// How a list holds elements of this shape.
capnp::ElementSize element_size(const Shape& element);

}  // namespace faro::capn
