#include "command.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::cli {

std::int64_t Call::number(const Setting& option) const {
  Conf options;
  if (has(option.key)) options.set(option.key, value(option.key), "the command line");
  return options.number(option);
}

void Call::refuse_to_replace(std::string_view option,
                             const std::vector<std::string>& inputs) const {
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(value(option), input, missing)) continue;
    wrong_call(fmt::format("{} names {}, which is input; give another file", option,
                           quote_if_needed(value(option))));
  }
}

void wrong_call(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

ByteView magic_of(const Component& component) {
  if (const auto* codec = std::get_if<faro_codec>(&component.table)) {
    return {codec->magic, codec->magic_size};
  }
  const auto& serializer = std::get<faro_serializer>(component.table);
  return {serializer.header, serializer.header_size};
}

std::string name_by_magic(const Registry& registry, ComponentKind kind,
                          const std::function<bool(ByteView magic)>& fits) {
  std::string found;
  std::size_t longest = 0;
  for (const std::string& name : registry.names(kind)) {
    const ByteView magic = magic_of(*registry.find(kind, name));
    if (magic.size() <= longest || !fits(magic)) continue;
    found = name;
    longest = magic.size();
  }
  return found;
}

bool is_read(const Conf::Entry& entry, const std::vector<Setting>& settings) {
  return std::ranges::any_of(settings, [&](const Setting& setting) {
    return equal_ignoring_case(setting.key, entry.key);
  });
}

}  // namespace faro::cli
