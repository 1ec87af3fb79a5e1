#include "faro/base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <new>
#include <system_error>

#include "faro/base/detail/shortage.h"
#include "faro/base/text.h"

namespace faro {

Error Error::within(std::string_view context) const {
  return {code_, fmt::format("{}: {}", context, what())};
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::out_of_memory, "the system is out of memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::failed, error.what()};
  } catch (...) {
    return {ErrorCode::failed, "an exception that is no std::exception"};
  }
}

void throw_errno(std::string_view action, std::string_view subject) {
  const int number = errno;
  const std::string message = fmt::format("cannot {} {}: {}", action, quote_if_needed(subject),
                                          std::generic_category().message(number));
  if (detail::is_shortage(number)) throw detail::Shortage(message);
  throw Error(ErrorCode::io, message);
}

}  // namespace faro
