#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace faro {

/// What went wrong, which decides what a caller can do about it. The values are those of the C ABI.
enum class ErrorCode : std::uint8_t {
  failed = 1,            ///< None of the others, such as an exception in a user's function.
  invalid_argument = 2,  ///< A wrong call or setting. Trying again cannot help.
  bad_data = 3,          ///< Input that is malformed, cut short or damaged.
  io = 4,
  out_of_memory = 5,
  unsupported = 6,
  cancelled = 7,
  fetch_failed = 8,  ///< A map output cannot be read. Running that map task again can help.
};

/// The exception that faro throws. Its message is one line that is fit to show to a user.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }
  /// The same error, with "`context`: " before its message.
  Error within(std::string_view context) const;

 private:
  ErrorCode code_;
};

/// The exception being handled, of whatever type, as an Error. Call it only in a catch block.
Error current_error();

/// Throws "cannot `action` `subject`: " and the text of errno.
[[noreturn]] void throw_errno(std::string_view action, std::string_view subject);

}  // namespace faro

#pragma GCC visibility pop
