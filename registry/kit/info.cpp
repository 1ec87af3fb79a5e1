#include "faro/kit/info.h"

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::kit {

std::string_view Settings::text(const Setting& setting) const {
  const std::string key(setting.key);
  const char* value = table_->text(table_, key.c_str());
  if (value == nullptr) {
    throw Error(ErrorCode::invalid_argument, "a plugin reads " + key + " and does not declare it");
  }
  return value;
}

std::int64_t Settings::number(const Setting& setting) const {
  text(setting);  // It throws for an undeclared key, which would otherwise read as 0.
  return table_->number(table_, std::string(setting.key).c_str());
}

std::vector<std::string> Settings::list(const Setting& setting) const {
  return split_list(text(setting));
}

detail::InfoTable::InfoTable(const Info& info) {
  for (const Setting& setting : info.settings) {
    settings_.push_back({.struct_size = sizeof(faro_setting),
                         .key = keep(setting.key),
                         .kind = static_cast<std::int32_t>(setting.kind),
                         .fallback = keep(setting.fallback),
                         .doc = keep(setting.doc),
                         .min = setting.min,
                         .max = setting.max,
                         .choices = keep(setting.choices),
                         .unit = keep(setting.unit),
                         .trials = keep(setting.trials)});
    list_.push_back(&settings_.back());
  }
  list_.push_back(nullptr);
  info_ = {sizeof info_, keep(info.name), keep(info.aliases), keep(info.summary), list_.data()};
}

const char* detail::InfoTable::keep(std::string_view text) {
  return texts_.emplace_back(text).c_str();
}

}  // namespace faro::kit
