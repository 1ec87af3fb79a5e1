#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faro/abi/common.h"
#include "faro/base/conf.h"

namespace faro::kit {

/// How users know a component: see faro_info.
struct Info {
  std::string_view name;
  std::string_view aliases{};
  std::string_view summary{};
  std::span<const Setting> settings{};
};

/// The checked values of the settings that a component's Info declares.
class Settings {
 public:
  explicit Settings(const faro_settings* table) : table_(table) {}

  std::string_view text(const Setting& setting) const;
  bool flag(const Setting& setting) const { return number(setting) != 0; }
  /// An integer, a size in bytes or a duration in milliseconds.
  std::int64_t number(const Setting& setting) const;
  std::vector<std::string> list(const Setting& setting) const;

 private:
  const faro_settings* table_;
};

namespace detail {

/// An Info as the ABI has it.
class InfoTable {
 public:
  explicit InfoTable(const Info& info);
  InfoTable(const InfoTable&) = delete;
  InfoTable& operator=(const InfoTable&) = delete;

  const faro_info* get() const { return &info_; }

 private:
  const char* keep(std::string_view text);

  std::deque<std::string> texts_;
  std::deque<faro_setting> settings_;
  std::vector<const faro_setting*> list_;
  faro_info info_{};
};

/// The table for a component's `kInfo`.
template <class Component>
const faro_info* info_of() {
  static const InfoTable table(Component::kInfo);
  return table.get();
}

}  // namespace detail

}  // namespace faro::kit
