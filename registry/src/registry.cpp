#include "faro/registry/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "plugin_tables.h"

namespace faro {
namespace {

std::string choices(const Registry& registry, ComponentKind kind) {
  const std::vector<std::string> names = registry.names(kind);
  if (!names.empty()) return "one of " + join(names);
  return fmt::format("that of a loaded {}, and there is none; name its plugin in {}",
                     to_string(kind), kPlugins.key);
}

}  // namespace

Registry& Registry::add(faro_plugin_entry_fn entry, const std::string& origin) {
  // The same file may be reached twice, and would only hide itself.
  if (std::ranges::find(entries_, entry) != entries_.end()) return *this;
  try {
    for (Component& component : read_plugin(entry, origin)) add(std::move(component));
  } catch (const Error& error) {
    throw error.within("cannot use the plugin " + origin);
  }
  entries_.push_back(entry);
  return *this;
}

Registry& Registry::add(Component component) {
  components_.push_back(std::make_shared<const Component>(std::move(component)));
  return *this;
}

Registry::Entry Registry::hidden_by(const Component& component) const {
  Entry winner = try_find(component.kind(), component.name);
  return winner.get() == &component ? nullptr : winner;
}

std::vector<std::string> Registry::names(ComponentKind kind) const {
  std::vector<std::string> names;
  for (const Entry& entry : components_) {
    if (entry->kind() == kind && !hidden_by(*entry)) names.push_back(entry->name);
  }
  std::ranges::sort(names);
  return names;
}

Registry::Entry Registry::try_find(ComponentKind kind, std::string_view name) const {
  const auto first = [&](std::string_view wanted) {
    return std::ranges::find_if(components_, [&](const Entry& entry) {
      return entry->kind() == kind && entry->answers_to(wanted);
    });
  };
  const auto found = first(trim(name));
  // An alias of a hidden component leads to the one that hides it.
  return found == components_.end() ? nullptr : *first((*found)->name);
}

Registry::Entry Registry::find(ComponentKind kind, std::string_view name) const {
  if (Entry entry = try_find(kind, name)) return entry;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("there is no {} {}; the name must be {}", to_string(kind), quote(name),
                          choices(*this, kind)));
}

Registry::Entry Registry::find(ComponentKind kind, const Conf& conf, const Setting& setting) const {
  if (Entry entry = try_find(kind, conf.text(setting))) return entry;
  conf.reject(setting, choices(*this, kind));
}

}  // namespace faro
