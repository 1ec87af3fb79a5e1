#pragma once

#include <string_view>

namespace faro {

/// Whether this program has passed serve_if_executor, as its executors then will.
bool can_be_executor();

}  // namespace faro
