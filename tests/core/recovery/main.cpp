#include <gtest/gtest.h>

#include <csignal>
#include <string_view>

#include "faro/core/run.h"
#include "harness.h"

namespace faro::test {
namespace {

// It has shuffle files, cached blocks, a checkpoint and half an output when it gets stuck.
void get_stuck(Context& sc) {
  const std::string& notes = sc.arguments().at(1);
  const std::string& out = sc.arguments().at(2);
  sc.set_checkpoint_dir(out);
  const Pairs sums = sum_by_remainder(kept_on_disk(ones(sc, 1000, 4)), 100);
  const Trap trap{sc.arguments().at(3) == "deaf" ? Trap::Action::hang : Trap::Action::wait, 3};
  save(Probes(notes).add(sums, "stuck", trap), out + "/sums");
}

}  // namespace
}  // namespace faro::test

int main(int argc, char** argv) {
  faro::serve_if_executor(argc, argv);
  if (argc > 1 && std::string_view(argv[1]) == "get-stuck") {
    std::signal(SIGINT, SIG_DFL);  // A shell has its background jobs ignore it.
    return faro::run(argc, argv, faro::test::get_stuck);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
