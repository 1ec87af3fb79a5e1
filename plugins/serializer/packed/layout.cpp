#include "layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/bytes.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::packed {
namespace {

std::uint64_t value_of(const Step& choice, const std::uint8_t* bytes) {
  switch (choice.size) {
    case 1: return *bytes;
    case 2: return load_le<std::uint16_t>(bytes);
    case 4: return load_le<std::uint32_t>(bytes);
    default: return load_le<std::uint64_t>(bytes);
  }
}

}  // namespace

bool is_listed(const Step& choice, const std::uint8_t* bytes) {
  const std::uint64_t value = value_of(choice, bytes);
  const std::vector<std::uint64_t>& values = choice.values;
  return (value < values.size() && values[value] == value) ||
         std::binary_search(values.begin(), values.end(), value);
}

void refuse_choice(const Step& choice, const std::uint8_t* bytes) {
  const std::uint64_t value = value_of(choice, bytes);
  if (choice.type->kind == FARO_KIND_BOOL) {
    throw Error(ErrorCode::bad_data, fmt::format("a bool is {}, and must be 0 or 1", value));
  }
  throw Error(ErrorCode::bad_data, fmt::format("the enum {} has no constant {:#x}",
                                               quote_if_needed(choice.type->name), value));
}

void Nesting::refuse() {
  throw Error(ErrorCode::bad_data,
              fmt::format("a record is nested more than {} deep, or contains itself", kMaxDepth));
}

}  // namespace faro::packed
