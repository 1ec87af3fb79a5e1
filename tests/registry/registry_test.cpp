#include "faro/registry/registry.h"

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/serde/codec.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

constexpr ComponentKind kCodecKind = ComponentKind::codec;

std::string small(const std::string& name) {
  return build_path("tests/plugins/small/small_" + name + ".so");
}

TEST(Loader, RefusesAFileByNameAndSaysWhy) {
  const TempDir folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {folder / "missing.so", "there is no such file"},
      {folder.write("text.so", "This is no library, although it is longer than the header of one."),
       "it does not load"},
      {folder.path(), "it does not load"},
      {build_path("lib/libfaro_base.so"), "exports no faro_plugin_entry"},
      {small("newer"), "needs version " + std::to_string(FARO_ABI_VERSION + 1)},
      {small("incomplete"), "its codec \"lz4\" lacks the function `decompress`"}};
  for (const auto& bad : cases) {
    Registry registry;
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {bad.first, bad.second},
                           [&] { registry.load(Conf().set(kPlugins.key, bad.first)); }));
    EXPECT_TRUE(registry.components().empty());
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"plugin folder", folder / "missing"},
                         [&] { Registry().load_folder(folder / "missing"); }));
}

TEST(Loader, BuiltInPluginsExportOnlyTheirEntryPoint) {
  int plugins = 0;
  for (const auto& file : fs::recursive_directory_iterator(builtin_plugin_folder())) {
    if (file.is_directory()) continue;
    const bool is_file_system = file.path().parent_path().filename() == "filesystem";
    EXPECT_EQ(run({"nm", "--dynamic", "--defined-only", "--just-symbols", file.path()}).out,
              is_file_system ? "faro_file_systems_entry\n" : "faro_plugin_entry\n")
        << file.path();
    ++plugins;
  }
  EXPECT_GE(plugins, 5);
}

class SearchOrder : public testing::Test {
 protected:
  std::string copy(const std::string& name) const {
    return folder.write(name, read_file(small("good")));
  }

  // What `faro plugins` says of each codec lz4: its file, and then the file that hides it.
  Texts listed(const std::string& path, const std::string& files = "") const {
    const Outcome outcome =
        run({"env", "--chdir", folder.path(), "FARO_PLUGIN_PATH=" + path, build_path("bin/faro"),
             "plugins", "--conf", "spark.faro.plugins=" + files});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Texts found;
    for (const std::string& line : split_list(outcome.out, '\n')) {
      if (split_list(line, ' ').at(1) != "lz4") continue;
      const auto file_before = [&](std::size_t end) {
        return fs::path(line.substr(0, end)).stem().string();
      };
      found.push_back(file_before(line.find(".so") + 3));
      if (line.find("hidden by") != std::string::npos)
        found.back() += "<" + file_before(line.size());
    }
    return found;
  }

  TempDir folder;
};

TEST_F(SearchOrder, IsFilesThenFoldersThenBuiltIn) {
  const std::string files = copy("second.so") + ", " + copy("first.so");
  copy("z/b.so");
  copy("z/a.so");
  copy("y/c.so");
  folder.write("y/notes.txt", "not a plugin");
  const std::string path = folder / "z" + ":" + folder / "y";
  EXPECT_EQ(listed(path), (Texts{"a", "b<a", "c<a", "lz4<a"}));
  EXPECT_EQ(listed(folder / "y", files),
            (Texts{"second", "first<second", "c<second", "lz4<second"}));
}

TEST_F(SearchOrder, LeavesOutTheWorkingDirectoryUnlessItIsNamed) {
  copy("here.so");
  copy("faro/plugins/below.so");
  EXPECT_EQ(listed(""), Texts{"lz4"});
  EXPECT_EQ(listed("::"), Texts{"lz4"});
  EXPECT_EQ(listed("", "here.so"), (Texts{"here", "lz4<here"}));
}

TEST_F(SearchOrder, LoadsAFileOnceByWhateverPath) {
  fs::create_symlink(copy("a/one.so"), folder / "a/two.so");
  EXPECT_EQ(listed(folder / "a", folder / "a/../a/one.so"), (Texts{"one", "lz4<one"}));
}

TEST(Abi, ALongMessageIsCutBetweenCharacters) {
  faro_error error{.struct_size = sizeof error};
  constexpr std::size_t kRoom = sizeof error.message - 1;
  const std::string four_bytes = "\xF0\x9F\x94\xA5";
  for (std::size_t left = 0; left <= four_bytes.size(); ++left) {
    const std::string start(kRoom - left, 'a');
    faro_fail(&error, FARO_IO, (start + four_bytes + "z").c_str());
    EXPECT_EQ(error.message, left == four_bytes.size() ? start + four_bytes : start) << left;
  }
}

TEST(Registry, FindsNamesAndAliasesInAnyLetterCase) {
  const Registry registry = Registry().load(Conf().set(kPlugins.key, small("good")));
  // The last is an alias of the hidden codec.
  for (const char* name :
       {"lz4", " LZ4 ", "SMALL", "tiny", "org.apache.spark.io.LZ4CompressionCodec"}) {
    EXPECT_EQ(registry.find(kCodecKind, name)->origin, small("good")) << name;
  }
  EXPECT_EQ(registry.try_find(ComponentKind::serializer, "lz4"), nullptr);
  EXPECT_EQ(registry.names(kCodecKind), (Texts{"lz4", "lzf", "none", "snappy", "zstd"}));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"the small plugin declines"},
                         [&] { Codec(registry, {}).compress({}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument,
                         {kCodec.key, "\"lz5\"", "one of lz4, lzf, none, snappy, zstd"},
                         [&] { Codec(registry, Conf().set(kCodec.key, "lz5")).name(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"mine\"", kPlugins.key},
                         [] { Registry().find(ComponentKind::registrator, "mine"); }));
}

template <class Function>
void stub(Function& function) {
  function = [](auto...) -> faro_status { return FARO_OK; };
}

// A plugin that is linked into the program, and whose tables a test may change.
struct Tables {
  faro_setting setting{.struct_size = sizeof setting,
                       .key = "test.size",
                       .kind = FARO_SETTING_SIZE,
                       .fallback = "2k",
                       .max = 4096,
                       .trials = "1k"};
  std::array<const faro_setting*, 2> settings{&setting};
  faro_info info{sizeof info, "mine", "alias", "A summary", settings.data()};
  faro_codec codec{sizeof codec, &info};
  faro_serializer serializer{sizeof serializer, &info};
  faro_shuffle shuffle{sizeof shuffle, &info};
  faro_registrator registrator{sizeof registrator, &info};
  std::array<const faro_codec*, 2> codecs{&codec};
  std::array<const faro_serializer*, 2> serializers{&serializer};
  std::array<const faro_shuffle*, 2> shuffles{&shuffle};
  std::array<const faro_registrator*, 2> registrators{&registrator};
  faro_plugin plugin{sizeof plugin,      FARO_ABI_VERSION, codecs.data(),
                     serializers.data(), shuffles.data(),  registrators.data()};

  Tables() {
    const auto stub_all = [](auto&... functions) { (stub(functions), ...); };
    stub_all(codec.compress, codec.decompress, serializer.plan, serializer.open_encoder,
             serializer.encode, serializer.open_decoder, serializer.decode, shuffle.open_writer,
             shuffle.write, shuffle.spill, shuffle.finish, registrator.register_classes);
    serializer.free_plan = serializer.close_encoder = serializer.close_decoder =
        shuffle.close_writer = [](void*) {};
    codec.block_size = [](const faro_settings* values) {
      return static_cast<std::size_t>(values->number(values, "test.size"));
    };
  }

  void add_to(Registry& registry) const {
    static const faro_plugin* offered = nullptr;
    offered = &plugin;
    registry.add([](std::uint32_t) { return offered; }, "of the test");
  }
};

TEST(Registry, RefusesATableThatIsOfNoUseAndTakesNoPartOfIt) {
  const std::vector<std::pair<std::function<void(Tables&)>, std::string>> cases{
      {[](Tables& t) { t.plugin.struct_size = 0; }, "states no version"},
      {[](Tables& t) { t.codec.info = nullptr; }, "a codec without a name"},
      {[](Tables& t) { t.info.name = " "; }, "without a name"},
      {[](Tables& t) { t.codec.compress = nullptr; }, "`compress`"},
      {[](Tables& t) { t.codec.struct_size = offsetof(faro_codec, decompress); }, "`decompress`"},
      {[](Tables& t) { t.serializer.plan = nullptr; },
       "serializer \"mine\" lacks the function `plan`"},
      {[](Tables& t) { t.serializer.close_decoder = nullptr; }, "`close_decoder`"},
      {[](Tables& t) { t.shuffle.spill = nullptr; }, "`spill`"},
      {[](Tables& t) { t.registrator.register_classes = nullptr; }, "`register_classes`"},
      {[](Tables& t) { t.setting.key = nullptr; }, "a setting without a key"},
      {[](Tables& t) { t.setting.kind = 99; }, "test.size has the unknown kind 99"},
      {[](Tables& t) { t.setting.fallback = "1g"; }, "from its default"}};
  for (const auto& [change, reason] : cases) {
    Tables tables;
    change(tables);
    Registry registry;
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"plugin of the test", reason},
                           [&] { tables.add_to(registry); }));
    EXPECT_TRUE(registry.components().empty()) << reason;
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"returned NULL"}, [] {
    Registry().add([](std::uint32_t) -> const faro_plugin* { return nullptr; });
  }));
}

TEST(Registry, TakesWhatLiesBeyondAShorterStructAsZero) {
  Tables tables;
  tables.plugin.struct_size = offsetof(faro_plugin, serializers);
  tables.codec.struct_size = offsetof(faro_codec, block_size);
  tables.setting.struct_size = offsetof(faro_setting, max);
  Registry registry;
  tables.add_to(registry);
  ASSERT_EQ(registry.components().size(), 1U);
  EXPECT_EQ(registry.components()[0]->settings.at(0).trials, "");
  EXPECT_EQ(Codec(registry, Conf().set("test.size", "1g"), "mine").block_size(), 32 * kKiB);
}

TEST(Registry, IgnoresTheEndOfALongerStruct) {
  Tables tables;
  struct Longer : faro_codec {
    std::array<std::size_t, 9> later{1, 2, 3};
  } longer{tables.codec};
  longer.struct_size = sizeof longer;
  tables.codecs[0] = &longer;
  Registry registry;
  tables.add_to(registry);
  EXPECT_EQ(Codec(registry, {}, "mine").block_size(), 2 * kKiB);
}

TEST(Registry, ChecksASettingBeforeItsComponentSeesIt) {
  const Tables tables;
  Registry registry;
  tables.add_to(registry);
  const Codec codec(registry, Conf().set("TEST.Size", " 3K ").set("other", "1"), "mine");
  EXPECT_EQ(codec.block_size(), 3 * kKiB);
  const faro_settings* values = codec.configured().settings();
  EXPECT_STREQ(values->text(values, "test.size"), "3K");
  EXPECT_EQ(values->text(values, "other"), nullptr);
  for (const char* value : {"5k", "-1", "1.5k", "large", ""}) {
    EXPECT_TRUE(
        fails_with(ErrorCode::invalid_argument, {"test.size", quote(value), "at most 4k"},
                   [&] { Codec(registry, Conf().set("test.size", value), "mine").name(); }));
  }
}

}  // namespace
}  // namespace faro::test
