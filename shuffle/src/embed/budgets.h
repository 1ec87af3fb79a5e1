#pragma once

#include <memory>

#include "faro/base/memory.h"
#include "faro/shuffle/embed.h"

namespace faro::c_api {

/// Budgets that answer the denial of what is required with an error in the host's terms. In a
/// forked child they release nothing, since their lock may be held by a thread that is not there.
std::shared_ptr<MemoryBudget> hook_budget(const faro_memory* hooks);
std::shared_ptr<MemoryBudget> limited_budget(std::size_t limit);

}  // namespace faro::c_api
