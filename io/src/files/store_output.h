#pragma once

#include <memory>
#include <string>

#include "files/store.h"

namespace faro {

/// It renames if the store can, and otherwise publishes staged files.
std::unique_ptr<OutputCommitter> make_store_committer(std::shared_ptr<Store> store,
                                                      std::string folder, std::string job);

/// A file that gets its name when it is closed.
std::unique_ptr<WritableFile> create_in_store(std::shared_ptr<Store> store, const std::string& url,
                                              WriteMode mode);

}  // namespace faro
