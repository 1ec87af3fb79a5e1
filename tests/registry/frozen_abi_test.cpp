#include <gtest/gtest.h>

#include <cctype>
#include <filesystem>
#include <string>
#include <vector>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/serde/codec.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

using Texts = std::vector<std::string>;

// The headers of a folder, without comments and white space. A macro ends with a semicolon.
std::string code_of(const std::string& folder) {
  std::string code;
  for (const auto& file : std::filesystem::directory_iterator(source_path(folder))) {
    std::string text = read_file(file.path());
    for (std::size_t at = 0; (at = text.find("/*", at)) != std::string::npos;) {
      text.erase(at, text.find("*/", at) + 2 - at);
    }
    for (const std::string& line : split_list(text, '\n')) {
      code += line.starts_with('#') ? line + ';' : line;
    }
  }
  std::erase_if(code, [](unsigned char c) { return std::isspace(c) != 0; });
  return code;
}

// The frozen declarations that `today` lacks. A struct has to start with the same members, which
// keeps their offsets and their types; a constant has to keep its value.
Texts broken_promises(const std::string& frozen, const std::string& today) {
  Texts broken;
  const auto each = [&](std::string_view start, auto end_from, auto is_kept) {
    for (std::size_t at = 0; (at = frozen.find(start, at)) != std::string::npos; ++at) {
      const std::string promise = frozen.substr(at, end_from(at) - at);
      if (!is_kept(promise)) broken.push_back(promise.substr(0, promise.find('{')));
    }
  };
  const auto has = [&](const std::string& text) { return today.find(text) != std::string::npos; };
  const auto end_of_type = [&](std::size_t at) {
    const std::size_t stop = frozen.find_first_of("{;", at);
    return frozen[stop] == '{' ? frozen.find('}', at) : stop + 1;
  };
  each("typedef", end_of_type, [&](const std::string& type) {
    return has(type.starts_with("typedefstructfaro_span{") ? type + '}' : type);
  });
  each(
      "FARO_", [&](std::size_t at) { return frozen.find_first_of(",;}", at); },
      [&](const std::string& name) {
        if (name.starts_with("FARO_ABI_")) return true;  // The guards and the version.
        return has(name + ',') || has(name + '}') || has(name + ';');
      });
  return broken;
}

TEST(FrozenAbi, TodaysHeadersOnlyAddToVersion1) {
  const std::string frozen = code_of("tests/registry/v1/faro/abi");
  EXPECT_EQ(broken_promises(frozen, code_of("registry/include/faro/abi")), Texts());

  const auto after = [&](const std::string& old_text, const std::string& new_text) {
    return broken_promises(
        frozen, std::string(frozen).replace(frozen.find(old_text), old_text.size(), new_text));
  };
  EXPECT_EQ(after("}faro_rows;", "intmore;}faro_rows;"), Texts());
  EXPECT_EQ(after("size_tcount;}", "intmore;size_tcount;}"), Texts{"typedefstructfaro_rows"});
  EXPECT_EQ(after("}faro_span;", "intmore;}faro_span;"), Texts{"typedefstructfaro_span"});
  EXPECT_EQ(after("int32_tfaro_status", "int64_tfaro_status"), Texts{"typedefint32_tfaro_status;"});
  EXPECT_EQ(after("FARO_FLUSH=1", "FARO_FLUSH=10"), Texts{"FARO_FLUSH=1"});
}

TEST(FrozenAbi, APluginOfVersion1LoadsAndPasses) {
  const std::string file = build_path("tests/plugins/small/frozen_v1.so");
  Registry registry;
  registry.load_file(file);
  EXPECT_EQ(registry.components().size(), 4U);
  EXPECT_EQ(Codec(registry, {}, "first").block_size(), 3 * kKiB);

  const Outcome outcome = run_faro({"check-plugin", file, "--timeout", "120"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace faro::test
