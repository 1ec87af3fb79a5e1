#pragma once

#include <memory>
#include <string>

#include "request.h"

/// Reading and writing one object. The client outlives what these return.
namespace faro::s3 {

/// Each read fails unless the object still has this status.
std::unique_ptr<kit::FileReader> read_object(Client& client, std::string key,
                                             const kit::PathStatus& status);

/// A staged object is an upload in parts that is not yet completed.
std::unique_ptr<kit::FileWriter> write_object(Client& client, std::string key, bool staged);
void complete_upload(Client& client, const std::string& key, std::string_view receipt);
Call abort_call(const std::string& key, const std::string& upload);

}  // namespace faro::s3
