#include "compare/choices.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "faro/shuffle/manager.h"

namespace faro::cli::compare {
namespace {

// Past this many choices for one codec, its other settings are varied one at a time.
constexpr std::size_t kMostCombinations = 24;

bool is_current(const Conf& conf, const Setting& setting, const std::string& value) {
  const bool numeric = setting.kind == SettingKind::integer || setting.kind == SettingKind::size ||
                       setting.kind == SettingKind::duration;
  if (!numeric) return equal_ignoring_case(value, conf.text(setting));
  try {
    return Conf().set(setting.key, value).number(setting) == conf.number(setting);
  } catch (const Error&) {
    return false;  // A bad trial fails its own row, when that is opened.
  }
}

std::vector<Choice> varied(const std::vector<Choice>& choices, const Conf& conf,
                           const Setting& setting) {
  std::vector<std::string> values = split_list(setting.trials);
  const auto current = [&](const std::string& value) { return is_current(conf, setting, value); };
  if (std::ranges::none_of(values, current)) values.push_back(conf.text(setting));
  const bool combine = choices.size() * values.size() <= kMostCombinations;
  std::vector<Choice> all;
  for (const Choice& choice : choices) {
    for (const std::string& value : values) {
      if (!combine && !choice.configured && !current(value)) continue;
      Choice& added = all.emplace_back(choice);
      added.settings.push_back({std::string(setting.key), value});
      added.configured = choice.configured && current(value);
    }
  }
  return all;
}

}  // namespace

std::string Choice::label() const {
  std::string label = codec;
  for (const auto& [key, value] : settings) {
    label += fmt::format(" {}={}", key.substr(key.rfind('.') + 1), value);
  }
  return label;
}

Codec Choice::open(const Call& call) const {
  Conf conf = call.conf;
  for (const auto& [key, value] : settings) conf.set(key, value, "its trials");
  return {call.registry, conf, codec};
}

std::vector<std::string> Choice::conf_lines() const {
  std::vector<std::string> lines{fmt::format("{} {}", kShuffleCompress.key, codec != "none")};
  if (codec != "none") lines.push_back(fmt::format("{} {}", kCodec.key, codec));
  for (const auto& [key, value] : settings) lines.push_back(key + " " + value);
  return lines;
}

std::vector<Choice> all_choices(const Call& call) {
  std::vector<Choice> all;
  for (const std::string& name : call.registry.names(ComponentKind::codec)) {
    const Registry::Entry codec = call.registry.find(ComponentKind::codec, name);
    std::vector<Choice> choices{
        {.codec = name, .in_spark = name == "none" || !spark_class_of(*codec).empty()}};
    for (const Setting& setting : codec->settings) {
      call.conf.check(setting);
      if (!setting.trials.empty()) choices = varied(choices, call.conf, setting);
    }
    all.insert(all.end(), choices.begin(), choices.end());
  }
  return all;
}

std::string spark_class_of(const Component& component) {
  for (const std::string& alias : component.aliases) {
    if (alias.starts_with("org.apache.spark.")) return alias;
  }
  return {};
}

}  // namespace faro::cli::compare
