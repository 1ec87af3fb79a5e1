// Apart from text.cpp, so that only the plugins that validate text link simdjson.

#include <simdjson.h>

#include "faro/base/text.h"

namespace faro {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace faro
