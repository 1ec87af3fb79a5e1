#pragma once

#include <memory>
#include <string>

#include "client.h"

/// The client outlives what these return.
namespace faro::hdfs {

std::unique_ptr<kit::FileReader> open_for_reading(Client& client, const std::string& url,
                                                  const kit::PathStatus* listed);
std::unique_ptr<kit::FileWriter> open_for_writing(Client& client, const std::string& url,
                                                  bool is_private);

}  // namespace faro::hdfs
