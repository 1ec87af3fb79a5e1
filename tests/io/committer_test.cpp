#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "faro/base/disk.h"
#include "faro/io/file_systems.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace faro::test {
namespace {

using Contents = std::map<std::string, std::string>;

class Committer : public testing::Test {
 protected:
  void save(IfExists if_exists, const Contents& files, bool commits = true) const {
    const auto committer = make_local_file_system()->committer(top / "out", "job");
    committer->set_up(if_exists);
    std::vector<Bytes> receipts;
    for (const auto& [name, content] : files) {
      committer->create(name, AttemptId(1))->append(as_bytes("an attempt that lost"));
      const auto file = committer->create(name, AttemptId(2));
      file->append(as_bytes(content));
      file->close();
      receipts.push_back(file->receipt());
    }
    const std::shared_ptr<void> cleaning(nullptr, [&](void*) { committer->clean_up(); });
    if (commits) committer->commit(receipts);
  }

  Contents contents() const {
    Contents found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top.path())) {
      if (entry.is_regular_file())
        found[entry.path().lexically_relative(top / "out")] = read_file(entry.path());
    }
    return found;
  }

  TempDir top;
};

TEST_F(Committer, AddsToAFolderOrReplacesIt) {
  save(IfExists::add, {{"day=1/a", "1"}});
  save(IfExists::add, {{"day=1/b", "2"}, {"day=2/c", "3"}});
  EXPECT_EQ(contents(),
            (Contents{{"_SUCCESS", ""}, {"day=1/a", "1"}, {"day=1/b", "2"}, {"day=2/c", "3"}}));
  save(IfExists::replace, {{"d", "4"}});
  EXPECT_EQ(contents(), (Contents{{"_SUCCESS", ""}, {"d", "4"}}));
}

TEST_F(Committer, AFailedJobOrCommitLeavesTheOldFiles) {
  save(IfExists::refuse, {{"b", "1"}});
  const Contents before = contents();
  save(IfExists::replace, {{"a", "2"}}, false);
  EXPECT_TRUE(fails_with(ErrorCode::io, {"out/b"},
                         [&] { save(IfExists::add, {{"a", "2"}, {"b/c", "3"}}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"exists already"},
                         [&] { save(IfExists::refuse, {}); }));
  EXPECT_EQ(contents(), before);
}

}  // namespace

}  // namespace faro::test
