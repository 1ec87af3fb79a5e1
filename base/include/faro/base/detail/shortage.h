#pragma once

#include <cerrno>
#include <string>

#include "faro/base/error.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// Whether an errno says that this process or its machine has run out of something.
constexpr bool is_shortage(int number) {
  return number == EMFILE || number == ENFILE || number == ENOMEM || number == ENOBUFS ||
         number == ENOSPC || number == EDQUOT;
}

/// What throw_errno throws for a shortage. It says nothing about the file or peer that it names.
class Shortage : public Error {
 public:
  explicit Shortage(const std::string& message) : Error(ErrorCode::io, message) {}
};

}  // namespace faro::detail

#pragma GCC visibility pop
