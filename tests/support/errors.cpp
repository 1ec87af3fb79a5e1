#include "support/errors.h"

namespace faro::test {

testing::AssertionResult fails_with(ErrorCode code, std::initializer_list<std::string_view> words,
                                    const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.code() != code) {
      return testing::AssertionFailure()
             << "the code is " << static_cast<int>(error.code()) << ": " << message;
    }
    for (const std::string_view word : words) {
      if (message.find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << word << "' is not in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace faro::test
