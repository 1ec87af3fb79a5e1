#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "faro/abi/plugin.h"
#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro {

enum class ComponentKind : std::uint8_t { codec, serializer, shuffle, registrator };

/// Such as "codec" or "shuffle manager".
std::string_view to_string(ComponentKind kind);

/// A registrator as the host calls it. It throws on failure.
using RegisterClasses = std::function<void(const faro_settings&, faro_classes&)>;

/// One thing that a plugin offers. Its table has today's size, and all required functions.
struct Component {
  std::string name;
  std::vector<std::string> aliases{};
  std::string summary{};
  std::vector<Setting> settings{};
  std::string origin;  ///< The file that it came from, or what the program called it.
  std::variant<faro_codec, faro_serializer, faro_shuffle, RegisterClasses> table;

  ComponentKind kind() const { return static_cast<ComponentKind>(table.index()); }
  /// Whether that is its name or an alias, in any letter case.
  bool answers_to(std::string_view name_or_alias) const;
};

/// A component with checked values for its settings. It is shared between threads.
class Configured {
 public:
  /// Throws for a bad value.
  Configured(std::shared_ptr<const Component> component, const Conf& conf);
  Configured(const Configured&) = delete;
  Configured& operator=(const Configured&) = delete;

  const Component& component() const { return *component_; }
  const faro_settings* settings() const { return &table_; }

 private:
  struct Resolved {
    std::string text;
    std::int64_t number = 0;
  };
  struct Table : faro_settings {
    std::map<std::string, Resolved, std::less<>> values;
  };

  std::shared_ptr<const Component> component_;
  Table table_{};
};

}  // namespace faro

#pragma GCC visibility pop
