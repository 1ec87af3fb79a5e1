#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace faro {

using Json = nlohmann::ordered_json;

/// Without any spaces, since the History Server ignores a log that has them. Bytes that are not
/// UTF-8 become U+FFFD.
inline std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace faro
