#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "faro/base/cancel.h"
#include "faro/base/disk.h"
#include "faro/base/scratch.h"
#include "faro/base/text.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace faro {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using test::fails_with;
using test::TempDir;
using Strings = std::vector<std::string>;

TEST(Text, CaseAndSpaceAreThoseOfAscii) {
  EXPECT_EQ(to_lower("@AZ[É"), "@az[É");
  EXPECT_TRUE(equal_ignoring_case("Lz4", "lZ4"));
  EXPECT_FALSE(equal_ignoring_case("lz4", "lz"));
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
}

TEST(Text, ListsSplitAndJoin) {
  EXPECT_EQ(split_list(",a, b c ,, "), (Strings{"a", "b c"}));
  EXPECT_EQ(split_list("a,b:c", ':'), (Strings{"a,b", "c"}));
  EXPECT_EQ(split_list(""), Strings{});
  EXPECT_EQ(join(Strings{"a", "b"}), "a, b");
}

TEST(Text, TheFirstByteThatIsNotUtf8IsFound) {
  // A stray byte, a cut character, an overlong one, a surrogate, and one past U+10FFFF.
  const Strings faults{"\x80", "\xE2\x82", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
  const Strings characters{"a", "é", "€", "😀", "😀"};
  std::string valid;
  for (std::size_t i = 0; i < 100; valid += characters[i++ % characters.size()]) {
    ASSERT_TRUE(is_utf8(valid));
    ASSERT_EQ(utf8_prefix(valid), valid.size());
    for (const std::string& fault : faults) {
      ASSERT_FALSE(is_utf8(valid + fault));
      ASSERT_EQ(utf8_prefix(valid + fault), valid.size());
      ASSERT_EQ(utf8_prefix(valid + fault + valid), valid.size());
    }
  }
}

TEST(Text, QuotedTextIsOneHarmlessLine) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", R"("")"},
      {"café {} €", R"("café {} €")"},
      {"a\"b\\c", R"("a\"b\\c")"},
      {"\t\r\n", R"("\t\r\n")"},
      {"\0\x1B[2J"sv, R"("\x00\x1b[2J")"},
      {"\uFEFFx", R"("\ufeffx")"},
      {"caf\xE9 au lait", R"("caf\xe9 au lait")"},
      {"\x80\x80z\xFF", R"("\x80\x80z\xff")"},
      {"z\xE2\x82", R"("z\xe2\x82")"},
  };
  for (const auto& [text, quoted] : cases) EXPECT_EQ(quote(text), quoted);
  EXPECT_EQ(quote("abc", 3), R"("abc")");
  EXPECT_EQ(quote("abcd", 3), R"("abc"...)");
  EXPECT_EQ(quote("a😀", 4), R"("a"...)");
  EXPECT_EQ(quote_if_needed("/a b/café"), "/a b/café");
  EXPECT_EQ(quote_if_needed("a\nb"), R"("a\nb")");
  EXPECT_EQ(quote_if_needed(""), R"("")");
}

TEST(Text, AnyBytesCanBeQuoted) {
  for (int first = 0; first < 256; ++first) {
    for (const char* rest :
         {"", "\x7F", "\x80", "\x80\x80", "\x9F\xBF", "\xA0\x80", "\x8F\xBF\xBF", "\x90\x80\x80"}) {
      const std::string text = static_cast<char>(first) + std::string(rest);
      const std::string quoted = quote(text);
      ASSERT_TRUE(is_utf8(quoted)) << first;
      ASSERT_EQ(quoted.find_first_of("\0\n\r\x1B\x7F"sv), std::string::npos) << first;
    }
  }
}

TEST(Text, SizesAreRoundedToAUnit) {
  EXPECT_EQ(format_size(1023), "1023 B");
  EXPECT_EQ(format_size(1536), "1.5 KiB");
  EXPECT_EQ(format_size(kMiB - 1), "1.0 MiB");
  EXPECT_EQ(format_size(UINT64_MAX), "16.0 EiB");
}

template <class Thrown>
void throw_as_error(const Thrown& thrown) {
  try {
    throw Thrown(thrown);
  } catch (...) {
    throw current_error().within("stage 1");
  }
}

TEST(Error, AnyExceptionBecomesOne) {
  EXPECT_TRUE(fails_with(ErrorCode::io, {"stage 1: full"},
                         [] { throw_as_error(Error(ErrorCode::io, "full")); }));
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"stage 1: far"},
                         [] { throw_as_error(std::out_of_range("far")); }));
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {}, [] { throw_as_error(std::bad_alloc()); }));
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"no std::exception"}, [] { throw_as_error(7); }));
}

TEST(Error, ACheckThrowsOnceCancelled) {
  CancelFlag flag;
  EXPECT_NO_THROW(flag.check());
  flag.cancel();
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { flag.check(); }));
}

TEST(Disk, ACreatedFileStartsEmptyAndCanBeRead) {
  const TempDir dir;
  const auto file = local_disk().open(dir.write("file", "old content"), OpenMode::create);
  file->append(as_bytes("abc"));
  Bytes bytes(4);
  EXPECT_EQ(file->read_at(1, bytes), 2U);
  file->append(as_bytes("def"));
  file->read_exactly(2, bytes);
  EXPECT_EQ(as_text(bytes), "cdef");
  EXPECT_EQ(file->size(), 6U);
  file->close();
  EXPECT_NO_THROW(file->close());
}

TEST(Disk, AppendsRenamesAndRemoves) {
  const TempDir dir;
  const std::string piece(20'000, 'x');
  local_disk().open(dir / "new", OpenMode::append)->append(as_bytes(piece));
  local_disk().open(dir / "new", OpenMode::append)->append(as_bytes("y"));
  local_disk().rename(dir / "new", dir.write("old", "replaced"));
  EXPECT_EQ(read_file(dir / "old"), piece + "y");
  local_disk().remove(dir / "old");
  local_disk().remove(dir / "missing");
  EXPECT_TRUE(fs::is_empty(dir.path()));
}

TEST(Disk, ReadingPastTheEndIsBadData) {
  const TempDir dir;
  const auto file = local_disk().open(dir.write("file", "abc"), OpenMode::read);
  Bytes bytes(2);
  for (const std::uint64_t offset : {2UL, 1000UL, (1UL << 63) - 1, 1UL << 63}) {
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {file->path(), "has 3 bytes"},
                           [&] { file->read_exactly(offset, bytes); }));
  }
  EXPECT_EQ(read_file(file->path(), 3), "abc");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"2 B"}, [&] { read_file(file->path(), 2); }));
}

TEST(Disk, ErrorsNameTheFileAndTheCause) {
  constexpr ErrorCode kIo = ErrorCode::io;
  const TempDir dir;
  EXPECT_TRUE(fails_with(kIo, {dir / "a", "No such file"}, [&] { read_file(dir / "a"); }));
  EXPECT_TRUE(fails_with(kIo, {R"(/a\nb")"}, [&] { read_file(dir / "a\nb"); }));
  EXPECT_TRUE(fails_with(kIo, {dir.path(), "directory"}, [&] { read_file(dir.path()); }));
  EXPECT_TRUE(fails_with(kIo, {"create", dir / "a/b"}, [&] { write_file(dir / "a/b", {}); }));
  EXPECT_TRUE(fails_with(kIo, {dir / "a", dir / "b", "No such file"},
                         [&] { local_disk().rename(dir / "a", dir / "b"); }));
  const auto file = local_disk().open(dir.write("a", ""), OpenMode::read);
  EXPECT_TRUE(fails_with(kIo, {"write", dir / "a"}, [&] { file->append(as_bytes("x")); }));
}

TEST(Scratch, IsPrivateAndRemovedWithItsContents) {
  const TempDir dir;
  {
    Scratch scratch({dir / "a", dir / "b/c"});
    EXPECT_EQ(scratch.folders(), (Strings{scratch.folder(0), scratch.folder(1)}));
    EXPECT_EQ(scratch.folder(2), scratch.folder(0));
    EXPECT_EQ(fs::status(scratch.folder(0)).permissions(), fs::perms::owner_all);
    for (const std::string& folder : scratch.folders()) {
      write_file(scratch.unique_path("spill"), as_bytes("x"));
      EXPECT_FALSE(fs::is_empty(folder));
    }
  }
  EXPECT_TRUE(fs::is_empty(dir / "a"));
  EXPECT_TRUE(fs::is_empty(dir / "b/c"));
}

void fill_folder(const std::string& folder) {
  fs::create_directories(folder);
  for (int i = 0; i < 200; ++i) write_file(folder + "/" + std::to_string(i), {});
}

// As an executor does that is told to drop a shuffle, and then to quit.
TEST(Scratch, IsRemovedWhileAnotherThreadRemovesPartOfIt) {
  const TempDir dir;
  for (int round = 0; round < 20; ++round) {
    std::optional<OwnedFolder> owned(std::in_place, dir.path(), "owned");
    const std::string part = owned->path() + "/part";
    fill_folder(part);
    const std::jthread other([&] { remove_while_in_use(part); });
    while (fs::exists(part)) std::this_thread::yield();
    if (round % 2 == 0) {
      remove_while_in_use(owned->path());
    } else {
      owned.reset();
    }
    ASSERT_TRUE(fs::is_empty(dir.path())) << round;
  }
}

TEST(Scratch, ARemovalThatWasCutShortIsFinishedByTheNext) {
  const TempDir dir;
  for (const bool made_again : {false, true}) {
    fill_folder(dir / "a.removed");
    if (made_again) fill_folder(dir / "a");
    remove_while_in_use(dir / "a");
    EXPECT_TRUE(fs::is_empty(dir.path())) << made_again;
  }
}

TEST(Scratch, PathsDifferWhateverTheirPrefixes) {
  const TempDir dir;
  Scratch scratch({dir.path()});
  std::set<std::string> paths;
  for (int i = 0; i < 20; ++i) paths.insert(scratch.unique_path(i < 10 ? "map1" : "map"));
  EXPECT_EQ(paths.size(), 20U);
}

TEST(Scratch, SkipsAnUnusableFolderAndFailsIfNoneIsLeft) {
  const TempDir dir;
  for (const std::string& parent : {dir.write("file", ""), std::string()}) {
    EXPECT_TRUE(fails_with(ErrorCode::io, {"spark.local.dir", parent},
                           [&] { const Scratch scratch({parent}); }));
    const Scratch scratch({parent, dir / "good"});
    EXPECT_EQ(scratch.folders().size(), 1U);
    EXPECT_TRUE(scratch.folder(0).starts_with(dir / "good"));
    EXPECT_EQ(scratch.warnings().size(), 1U);
  }
  EXPECT_TRUE(fs::is_empty(dir / "good"));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"spark.local.dir"},
                         [] { const Scratch scratch(Strings{}); }));
}

}  // namespace
}  // namespace faro
