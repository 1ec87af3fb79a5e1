#pragma once

#include "faro/base/disk.h"
#include "faro/cluster/launcher.h"
#include "faro/io/file_systems.h"

namespace faro {

/// Makes the launcher for the master. Only an executor in this process gets the disk and the file
/// systems.
std::unique_ptr<Launcher> make_launcher(const LaunchSpec& spec, Disk& disk,
                                        const FileSystems& file_systems, LauncherListener& driver);

}  // namespace faro
