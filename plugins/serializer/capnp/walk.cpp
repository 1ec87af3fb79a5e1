#include "walk.h"

#include <fmt/core.h>

#include <string_view>

#include "faro/base/text.h"

namespace faro::capn {
namespace {

/// Rewords the library's message, which starts with the C++ condition that failed. The library has
/// no error codes, and every such error is bad_data.
[[noreturn]] void rethrow(const kj::Exception& exception) {
  std::string_view cause(exception.getDescription().begin(), exception.getDescription().size());
  if (cause.find("traversal limit") != std::string_view::npos) {
    cause = "a message holds more than its bytes: parts overlap, or a list has empty elements";
  } else if (cause.starts_with("expected ") && cause.rfind("; ") != std::string_view::npos) {
    cause.remove_prefix(cause.rfind("; ") + 2);
  }
  throw Error(ErrorCode::bad_data, quote_if_needed(cause));
}

}  // namespace

void StrictErrors::onRecoverableException(kj::Exception&& exception) { rethrow(exception); }

void StrictErrors::onFatalException(kj::Exception&& exception) { rethrow(exception); }

Level::Level(std::size_t& depth) : depth_(&depth) {
  if (depth == kMaxDepth) {
    throw Error(ErrorCode::bad_data,
                fmt::format("structs and lists nest more than {} deep", kMaxDepth));
  }
  ++depth;
}

capnp::ElementSize element_size(const Shape& element) {
  using Size = capnp::ElementSize;
  switch (element.bits) {
    case 1: return Size::BIT;
    case 8: return Size::BYTE;
    case 16: return Size::TWO_BYTES;
    case 32: return Size::FOUR_BYTES;
    case 64: return Size::EIGHT_BYTES;
    default: return element.form == Form::structure ? Size::INLINE_COMPOSITE : Size::POINTER;
  }
}

}  // namespace faro::capn
