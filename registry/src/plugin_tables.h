#pragma once

#include <string>
#include <vector>

#include "faro/abi/plugin.h"
#include "faro/registry/component.h"

namespace faro {

/// What a plugin offers. Throws if its version or one of its tables is of no use.
std::vector<Component> read_plugin(faro_plugin_entry_fn entry, const std::string& origin);

}  // namespace faro
