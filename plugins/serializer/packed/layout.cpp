#include "layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/bytes.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::packed {

void check_choice(const Step& choice, const std::uint8_t* bytes) {
  std::uint64_t value = 0;
  copy_bytes(&value, bytes, std::min(choice.size, sizeof value));
  const std::vector<std::uint64_t>& values = choice.values;
  if (value < values.size() && values[value] == value) return;
  if (std::binary_search(values.begin(), values.end(), value)) return;
  if (choice.type->kind == FARO_KIND_BOOL) {
    throw Error(ErrorCode::bad_data, fmt::format("a bool is {}, and must be 0 or 1", value));
  }
  throw Error(ErrorCode::bad_data, fmt::format("{:#x} is not a constant of the enum {}", value,
                                               quote_if_needed(choice.type->name)));
}

void Nesting::refuse() {
  throw Error(ErrorCode::bad_data,
              fmt::format("a record is nested more than {} deep, or contains itself", kMaxDepth));
}

}  // namespace faro::packed
