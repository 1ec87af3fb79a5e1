// Apart from text.cpp, so that only the plugins that validate text link simdjson.

#include <simdjson.h>

#include <algorithm>

#include "faro/base/text.h"

namespace faro {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::size_t utf8_prefix(std::string_view text) {
  // Takes the longest valid piece, in ever smaller steps. A step may end inside a character, which
  // is at most 3 bytes from its start.
  std::size_t valid = 0;
  for (std::size_t step = std::max<std::size_t>(text.size(), 4); valid < text.size();) {
    const std::size_t reach = std::min(step, text.size() - valid);
    std::size_t length = reach;
    while (length > 0 && reach - length < 4 && !is_utf8(text.substr(valid, length))) --length;
    if (length > 0 && reach - length < 4) {
      valid += length;
    } else if (step > 4) {
      step = std::max<std::size_t>(step / 2, 4);
    } else {
      break;
    }
  }
  return valid;
}

}  // namespace faro
