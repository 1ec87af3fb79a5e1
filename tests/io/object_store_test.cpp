#include "object_store.h"

#include <gtest/gtest.h>

#include <atomic>

#include "faro/faro.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using Texts = std::vector<std::string>;

class OnObjectStore : public testing::Test {
 protected:
  Context& start(Conf conf = {}) {
    conf.set("spark.master", "local[2,2]").set("spark.log.level", "error");
    return context.emplace(conf, ContextOptions{.file_systems = {{"mem", store}}});
  }

  std::shared_ptr<ObjectStore> store = std::make_shared<ObjectStore>();
  std::optional<Context> context;
};

std::atomic<int> failures_left = 0;

Rdd<std::string_view> failing(const Rdd<std::string_view>& lines, int times) {
  failures_left = times;
  return lines.filter([](std::string_view line) {
    if (line == "c" && failures_left-- > 0) throw std::runtime_error("on cue");
    return true;
  });
}

TEST_F(OnObjectStore, AJobReadsCheckpointsSavesAndLogsWithoutARename) {
  store->put("mem://b/in/1.txt", "a\nb\n");
  store->put("mem://b/in/2.txt", "c\nd\n");
  store->put("mem://b/in/_SUCCESS", "no\n");
  Context& sc =
      start(Conf().set("spark.eventLog.enabled", "true").set("spark.eventLog.dir", "mem://b/logs"));
  sc.set_checkpoint_dir("mem://b/checkpoints");
  const auto lines = sc.text_file("mem://b/in");
  EXPECT_EQ(sc.text_file("mem://b/*/{2,9}.txt,mem://b/**/1.*").collect(),
            (Texts{"c", "d", "a", "b"}));

  // The attempt that fails has begun an upload too.
  failing(lines, 1).save_as_text_file("mem://b/out");
  EXPECT_EQ(failures_left, -1);
  EXPECT_EQ(store->get("mem://b/out/part-00001"), "c\nd\n");
  EXPECT_EQ(store->open_uploads(), 0U);

  const auto kept = sc.text_file("mem://b/out").checkpoint();
  EXPECT_EQ(store->list(store->list("mem://b/checkpoints").at(0)).size(), 2U);
  store->remove("mem://b/out");
  kept.save_as_object_file("mem://b/objects");
  EXPECT_EQ(sc.object_file<std::string>("mem://b/objects").collect(), (Texts{"a", "b", "c", "d"}));

  sc.stop();
  store->remove("mem://b/in");
  Texts left = store->paths();
  EXPECT_NE(store->get(left.at(0)).find("SparkListenerApplicationEnd"), std::string::npos);
  left[0].resize(std::string_view("mem://b/logs/faro-").size());
  EXPECT_EQ(left, (Texts{"mem://b/logs/faro-", "mem://b/objects/_SUCCESS",
                         "mem://b/objects/part-00000", "mem://b/objects/part-00001"}));
}

TEST_F(OnObjectStore, AFailedSaveLeavesNothing) {
  store->put("mem://b/in", "a\nb\nc\n");
  const auto lines = start().text_file("mem://b/in", 1);
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"reading mem://b/in", "on cue"},
                         [&] { failing(lines, 2).save_as_text_file("mem://b/out"); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"exists already"},
                         [&] { lines.save_as_text_file("mem://b"); }));
  EXPECT_EQ(store->paths(), Texts{"mem://b/in"});
  EXPECT_EQ(store->open_uploads(), 0U);
}

TEST_F(OnObjectStore, AReplacedObjectIsAnError) {
  store->put("mem://b/in", "a\n");
  const auto lines = start().text_file("mem://b/in");
  store->put("mem://b/in", "b\n");
  EXPECT_TRUE(fails_with(ErrorCode::io, {"mem://b/in", "replaced"}, [&] { lines.count(); }));
}

TEST_F(OnObjectStore, ASplitPrefersTheMachinesThatHoldIt) {
  store->put("mem://b/in", "a\nb\nc\nd\n");
  const auto lines = start(Conf().set("spark.hadoop.fs.defaultFS", "mem://b/")).text_file("/in", 2);
  EXPECT_EQ(lines.preferred_locations(0), Texts{"first"});
  EXPECT_EQ(lines.preferred_locations(1), Texts{"later"});
  EXPECT_EQ(lines.count(), 4U);
}

}  // namespace

}  // namespace faro::test
