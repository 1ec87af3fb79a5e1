#pragma once

#include <string>

#include "command.h"
#include "paths.h"

namespace faro::cli {

/// Whether it is an object file of faro's, or a folder of them.
bool holds_object_files(const Places& paths, const std::string& path);

/// Describes the object files and folders that the call names, or prints their records. Throws at
/// the end if any has a fault.
void inspect_object_files(const Call& call, const Places& paths);

}  // namespace faro::cli
