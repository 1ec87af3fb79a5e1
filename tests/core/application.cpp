#include "application.h"

#include <gtest/gtest.h>

#include "faro/core/run.h"

namespace faro::test {
namespace {

Conf inside(const TempDir& folder, Conf conf) {
  if (conf.find(kMaster.key) == nullptr) conf.set("spark.master", "local[2]");
  return conf.set("spark.local.dir", folder.path())
      .set("spark.faro.metrics.file", folder / "metrics.json");
}

}  // namespace

Conf stingy(Conf conf) {
  return conf.set("spark.executor.memory", "64m").set("spark.memory.fraction", "0.01");
}

Application::Application(const Conf& conf) : context_(inside(folder_, conf)) {}

std::uint64_t Application::total(const std::string& metric) {
  context_.stop();
  const std::string json = read_file(folder_ / "metrics.json");
  return std::stoull(json.substr(json.find('"' + metric + "\":") + metric.size() + 3));
}

}  // namespace faro::test

int main(int argc, char** argv) {
  faro::serve_if_executor(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
