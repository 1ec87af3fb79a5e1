#pragma once

#include <memory>

#include "faro/net/transport.h"
#include "faro/shuffle/embed.h"

namespace faro::c_api {

/// The host's table as a Transport. Throws if it lacks a function.
std::unique_ptr<Transport> host_transport(const faro_transport* table);

}  // namespace faro::c_api
