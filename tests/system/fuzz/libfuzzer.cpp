// libFuzzer's entry points. It leaves flags that start with two dashes to them:
//   --target=NAME   what to fuzz
//   --seeds=FOLDER  first writes the target's starting inputs there
//   --seconds=N     ends the run after that much processor time, however busy the machine is

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "target.h"

namespace {

const faro::fuzz::Target* chosen = nullptr;
std::clock_t budget = 0;

std::string flag(std::span<char*> arguments, std::string_view start) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(start)) return std::string(argument.substr(start.size()));
  }
  return {};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] void __lsan_do_leak_check();  // The ordinary tests link this file too.

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace faro::fuzz;
  const std::span given(*arguments, static_cast<std::size_t>(*count));
  for (const Target* target : all_targets()) {
    if (target->name == flag(given, "--target=")) chosen = target;
  }
  if (chosen == nullptr) {
    std::fputs("--target= takes one of:\n", stderr);
    for (const Target* target : all_targets()) std::puts(target->name);
    std::exit(2);
  }
  plugins();  // libFuzzer follows only the code that is loaded before it starts.
  if (const std::string folder = flag(given, "--seeds="); !folder.empty()) {
    std::size_t number = 0;
    for (const faro::Bytes& input : starting_inputs(*chosen))
      put_file(folder + "/seed-" + std::to_string(number++), input);
  }
  if (const std::string seconds = flag(given, "--seconds="); !seconds.empty())
    budget = std::clock() + std::stol(seconds) * CLOCKS_PER_SEC;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run({data, size});
  if (budget > 0 && std::clock() > budget) {
    std::fprintf(stderr, "stat::processor_seconds: %ld\n", std::clock() / CLOCKS_PER_SEC);
    budget = 0;
    // The signal has libFuzzer print its figures and end, but without the check for leaks.
    __lsan_do_leak_check();
    std::raise(SIGUSR1);
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
