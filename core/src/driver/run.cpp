#include "faro/core/run.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <mutex>
#include <span>

#include "driver/driver.h"
#include "faro/cluster/interrupts.h"
#include "faro/core/detail/deployment.h"

namespace faro {
namespace {

// Takes faro's options out of the command line. Files go first, so that --conf overrides them.
Conf take_options(std::span<char*> words, std::vector<std::string>& rest) {
  std::vector<std::string> files;
  std::vector<std::string> assignments;
  std::vector<std::string> masters;
  std::vector<std::string> modes;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--") {
      rest.insert(rest.end(), words.begin() + static_cast<std::ptrdiff_t>(i) + 1, words.end());
      break;
    }
    const std::string_view name = word.substr(0, word.find('='));
    std::vector<std::string>* values = nullptr;
    if (name == "--properties-file") values = &files;
    if (name == "--conf") values = &assignments;
    if (name == "--master") values = &masters;
    if (name == "--deploy-mode") values = &modes;
    if (values == nullptr) {
      rest.emplace_back(word);
    } else if (name.size() < word.size()) {
      values->emplace_back(word.substr(name.size() + 1));
    } else if (++i < words.size()) {
      values->emplace_back(words[i]);
    } else {
      throw Error(ErrorCode::invalid_argument, fmt::format("{} needs a value", name));
    }
  }
  Conf conf;
  for (const std::string& file : files) conf.load_file(file);
  for (const std::string& assignment : assignments) conf.assign(assignment);
  for (const std::string& master : masters) conf.set(kMaster.key, master, "--master");
  for (const std::string& mode : modes) conf.set(kDeployMode.key, mode, "--deploy-mode");
  return conf;
}

}  // namespace

int run(int argc, char** argv, const DriverFunction& driver, const SetupFunction& setup) {
  serve_if_executor(argc, argv, setup);
  try {
    ContextOptions options;
    const Conf conf = take_options({argv, static_cast<std::size_t>(argc)}, options.arguments);
    if (setup) setup(options.registry);
    run_driver(conf, std::move(options), driver);
    return 0;
  } catch (...) {
    const Error error = current_error();
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return error.code() == ErrorCode::invalid_argument ? 2 : 1;
  }
}

void run_driver(const Conf& conf, ContextOptions options, const DriverFunction& driver) {
  deploy_if_asked(conf, options.registry);
  // The context stops before the watch ends, and is destroyed after it. A signal that comes while
  // it starts waits for the mutex.
  std::unique_ptr<Context> context;
  std::mutex starting;
  const Interrupts interrupts([&] {
    const std::lock_guard lock(starting);
    if (context) detail::driver_of(*context).interrupt();
  });
  {
    const std::lock_guard lock(starting);
    context = std::make_unique<Context>(conf, std::move(options));
  }
  try {
    driver(*context);
  } catch (...) {
    try {
      context->stop();
    } catch (const Error& error) {
      detail::driver_of(*context).log(LogLevel::error, error.what());
    }
    throw;
  }
  context->stop();
}

}  // namespace faro
