#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string_view>

#include "faro/base/error.h"

namespace faro::test {

/// Passes if `action` throws an Error with this code, whose message contains each of `words`.
testing::AssertionResult fails_with(ErrorCode code, std::initializer_list<std::string_view> words,
                                    const std::function<void()>& action);

}  // namespace faro::test
