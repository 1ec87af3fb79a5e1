#pragma once

#include <memory>

#include "faro/base/memory.h"
#include "faro/shuffle/embed.h"

namespace faro::c_api {

/// Budgets that throw an error in the host's terms when required memory is denied. In a forked
/// child they release nothing, since their lock may be held by a thread that the child lacks.
std::shared_ptr<MemoryBudget> hook_budget(const faro_memory* hooks);
std::shared_ptr<MemoryBudget> limited_budget(std::size_t limit);

}  // namespace faro::c_api
