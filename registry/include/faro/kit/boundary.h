#pragma once

#include <utility>

#include "faro/abi/common.h"
#include "faro/base/error.h"

/// Errors are exceptions on both sides of the C ABI, and statuses while they cross it.
namespace faro::kit {

/// The exception being handled as a status. Call it only in a catch block.
inline faro_status current_status(faro_error* error) noexcept {
  try {
    const Error cause = current_error();
    return faro_fail(error, static_cast<faro_status>(cause.code()), cause.what());
  } catch (...) {
    return faro_fail(error, FARO_OUT_OF_MEMORY, "the system is out of memory");
  }
}

/// Runs `action` for a caller on the other side.
template <class Action>
faro_status guard(faro_error* error, Action&& action) noexcept {
  try {
    std::forward<Action>(action)();
    return FARO_OK;
  } catch (...) {
    return current_status(error);
  }
}

/// The error for a status that is not FARO_OK.
[[gnu::cold]] inline Error to_error(faro_status status, faro_error& error) {
  error.message[sizeof error.message - 1] = '\0';
  const bool known = status > FARO_OK && status <= FARO_FETCH_FAILED;
  return {known ? static_cast<ErrorCode>(status) : ErrorCode::failed,
          error.message[0] != '\0' ? error.message : "a plugin failed and gave no reason"};
}

/// Calls a function on the other side, whose last parameter is the faro_error. It is not inlined,
/// so that a caller that recurses does not keep that kilobyte on the stack at each level.
template <class Function, class... Arguments>
[[gnu::noinline]] void call(Function function, Arguments... arguments) {
  faro_error error;  // Clearing its kilobyte would cost more than many calls.
  error.struct_size = sizeof error;
  error.message[0] = '\0';
  const faro_status status = function(arguments..., &error);
  if (status != FARO_OK) throw to_error(status, error);
}

}  // namespace faro::kit
