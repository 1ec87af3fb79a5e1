#include <fmt/core.h>

#include <algorithm>

#include "commands.h"
#include "faro/base/text.h"
#include "faro/core/detail/file_system_settings.h"
#include "faro/core/detail/settings.h"
#include "faro/shuffle/detail/codec_settings.h"
#include "faro/shuffle/manager.h"
#include "table.h"

namespace faro::cli {
namespace {

std::string shown(std::string_view value, bool secret) {
  return secret ? "(hidden)" : quote_if_needed(value);
}

// The values alone do not show whether a shuffle chooses its codec.
const char* remark_on(const Setting& setting, const Conf& conf) {
  if (setting.key != kAutoCodec.key) return "";
  return detail::sets_a_codec(conf) ? " (off: a codec's setting is given)"
                                    : " (if true, shuffles do not keep to the default codec)";
}

void show_conf(const Call& call) {
  std::vector<Setting> settings = all_settings(call.registry);
  for (const Setting& setting : file_system_settings(call.conf)) {
    if (!is_read({std::string(setting.key)}, settings)) settings.push_back(setting);
  }
  std::ranges::sort(settings, {}, &Setting::key);
  const Conf resolved = call.conf.with_references_resolved();
  std::vector<Row> rows{{"KEY", "VALUE", "SOURCE", call.has("--verbose") ? "MEANING" : ""}};
  for (const Setting& setting : settings) {
    const Conf::Entry* entry = resolved.find(setting.key);
    rows.push_back(
        {std::string(setting.key),
         entry != nullptr ? shown(entry->value, setting.secret) : shown(setting.fallback, false),
         (entry != nullptr ? entry->source : "default") + remark_on(setting, call.conf),
         std::string(call.has("--verbose") ? setting.doc : "")});
  }
  for (const Conf::Entry& entry : call.conf.entries()) {
    if (is_read(entry, settings)) continue;
    rows.push_back({entry.key, shown(entry.value, is_secret(entry, call.conf, settings)),
                    entry.source + " (ignored: faro has no such setting)"});
  }
  print_table(rows);

  if (!call.has("--check")) return;
  const std::vector<std::string> problems = setting_problems(call.conf, call.registry);
  if (!problems.empty()) wrong_call(join(problems, "\nfaro: "));
  fmt::print(stderr, "All settings are valid.\n");
}

}  // namespace

Command conf_command() {
  return {.name = "conf",
          .summary = "List each setting with its value and where that comes from",
          .options = {{.name = "--check", .help = "Fail if any command would refuse a value"},
                      {.name = "--verbose", .help = "Say what each setting means"}},
          .run = show_conf};
}

}  // namespace faro::cli
