#include "faro/registry/component.h"

#include <algorithm>
#include <utility>

#include "faro/base/text.h"

namespace faro {

std::string_view to_string(ComponentKind kind) {
  switch (kind) {
    case ComponentKind::codec: return "codec";
    case ComponentKind::serializer: return "serializer";
    case ComponentKind::shuffle: return "shuffle manager";
    case ComponentKind::registrator: break;
  }
  return "registrator";
}

bool Component::answers_to(std::string_view name_or_alias) const {
  const auto matches = [&](const std::string& own) {
    return equal_ignoring_case(own, name_or_alias);
  };
  return matches(name) || std::ranges::any_of(aliases, matches);
}

Configured::Configured(std::shared_ptr<const Component> component, const Conf& conf)
    : component_(std::move(component)) {
  for (const Setting& setting : component_->settings) {
    conf.check(setting);
    Resolved& value = table_.values[std::string(setting.key)];
    value.text = conf.text(setting);
    switch (setting.kind) {
      case SettingKind::flag: value.number = conf.flag(setting) ? 1 : 0; break;
      case SettingKind::integer:
      case SettingKind::size:
      case SettingKind::duration: value.number = conf.number(setting); break;
      default: break;
    }
  }

  static constexpr auto kFind = [](const faro_settings* self, const char* key) -> const Resolved* {
    const auto& values = static_cast<const Table*>(self)->values;
    const auto found = values.find(key);
    return found == values.end() ? nullptr : &found->second;
  };
  table_.struct_size = sizeof(faro_settings);
  table_.text = [](const faro_settings* self, const char* key) {
    const Resolved* value = kFind(self, key);
    return value != nullptr ? value->text.c_str() : nullptr;
  };
  table_.number = [](const faro_settings* self, const char* key) {
    const Resolved* value = kFind(self, key);
    return value != nullptr ? value->number : 0;
  };
}

}  // namespace faro
