#pragma once

#include "check/check.h"
#include "faro/registry/file_system_plugins.h"

namespace faro::cli::check {

/// They work inside the folder `url`. A file system that can only be read is checked on the files
/// that are there.
std::vector<Check> file_system_checks(const FileSystemPlugin& plugin, const Conf& conf,
                                      const std::string& url);

}  // namespace faro::cli::check
