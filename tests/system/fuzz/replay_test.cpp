// Runs the fuzz targets without libFuzzer, on their seeds and findings and on a few mutations.

#include <gtest/gtest.h>

#include <random>

#include "faro/base/text.h"
#include "target.h"

namespace faro::fuzz {
namespace {

Bytes mutated(Bytes input, std::mt19937& random) {
  for (auto changes = 1 + random() % 3; changes > 0 && !input.empty(); --changes) {
    const auto at = input.begin() + static_cast<std::ptrdiff_t>(random() % input.size());
    const auto byte = static_cast<std::uint8_t>(random());
    switch (random() % 6) {
      case 0: input.erase(at); break;
      case 1: input.insert(at, byte); break;
      case 2: *at = byte; break;
      case 3: *at = 0xff; break;
      default: *at ^= static_cast<std::uint8_t>(1U << byte % 8);
    }
  }
  return input;
}

TEST(Targets, FindNothingInTheirSeedsFindingsAndMutations) {
  constexpr std::size_t kMutations = 1000;
  for (const Target* target : all_targets()) {
    Inputs inputs = starting_inputs(*target);
    const std::size_t sound = inputs.size();
    ASSERT_GE(sound, 10U) << target->name;
    std::mt19937 random(1);
    while (inputs.size() < sound + kMutations)
      inputs.push_back(mutated(inputs[random() % sound], random));
    for (const Bytes& input : inputs) {
      try {
        target->run(input);
      } catch (...) {
        ADD_FAILURE() << target->name << ": " << current_error().what() << "\nfor "
                      << quote(as_text(input));
      }
    }
  }
}

}  // namespace
}  // namespace faro::fuzz
