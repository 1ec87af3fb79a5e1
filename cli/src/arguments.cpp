#include "arguments.h"

#include <fmt/core.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::cli {
namespace {

constexpr Option kConf{
    .name = "--conf", .help = "Set one setting; may be repeated", .value = "KEY=VALUE"};
constexpr Option kPropertiesFile{.name = "--properties-file",
                                 .help = "Read settings from a file such as spark-defaults.conf",
                                 .value = "FILE"};

void declare(CLI::App& app, const Option& option) {
  const std::string name(option.name);
  const std::string help(option.help);
  const bool named = name.starts_with('-');
  if (named && option.value.empty()) {
    app.add_flag(name, help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(name, CLI::callback_t(), help);
  added->type_name(std::string(option.value))->required(option.required);
  if (named) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.many)
    added->expected(1, CLI::detail::expected_max_vector_size)
        ->allow_extra_args()
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

Call read_call(const CLI::App& app, const Command& command) {
  const auto given = [&](const Option& option) {
    return app.get_option(std::string(option.name))->results();
  };
  Call call;
  for (const std::string& file : given(kPropertiesFile)) call.conf.load_file(file);
  for (const std::string& assignment : given(kConf)) call.conf.assign(assignment);
  for (const Option& option : command.options) {
    if (!given(option).empty()) call.given.emplace(option.name, given(option));
  }
  return call;
}

[[noreturn]] void refuse(const CLI::App& app, const CLI::ParseError& error, const char* first) {
  if (!app.get_subcommands().empty() && app.get_subcommands().front()->get_name() == first) {
    wrong_call(fmt::format("{}; see faro {} --help", error.what(),
                           app.get_subcommands().front()->get_name()));
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  wrong_call(fmt::format("{}; start with one of {}, or see faro --help",
                         first != nullptr ? quote(first) + " is no command" : "no command given",
                         join(names)));
}

}  // namespace

std::optional<Invocation> parse_arguments(int argc, char** argv,
                                          std::span<const Command> commands) {
  CLI::App app("Serialization, compression and shuffle in Apache Spark's formats.", "faro");
  app.set_version_flag("--version", "faro " FARO_VERSION);
  app.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(std::string(command.name), std::string(command.summary));
    for (const Option& option : command.options) declare(sub, option);
    declare(sub, kConf);
    declare(sub, kPropertiesFile);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse(app, error, argc > 1 ? argv[1] : nullptr);
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, chosen.get_name(), &Command::name);
  return Invocation{&command, read_call(chosen, command)};
}

}  // namespace faro::cli
