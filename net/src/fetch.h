#pragma once

#include <memory>

#include "client.h"
#include "config.h"
#include "faro/net/transport.h"

namespace faro::net {

/// Sends the first pulls. The references must outlive the Fetch.
std::unique_ptr<Fetch> start_fetch(Client& client, const Config& config, FetchList list,
                                   MemoryBudget& budget, const CancelFlag& cancel);

}  // namespace faro::net
