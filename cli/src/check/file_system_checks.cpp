#include "check/file_system_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "faro/io/listed_file.h"
#include "faro/io/stores.h"

namespace faro::cli::check {
namespace {

using Kind = FileStatus::Kind;
using Names = std::vector<std::string>;

Bytes random_content(std::size_t size, unsigned seed) {
  std::minstd_rand random(seed + 1);
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random() >> 8);
  return bytes;
}

bool is_refused(const std::function<void()>& action) {
  try {
    action();
    return false;
  } catch (const Error&) {
    return true;
  }
}

/// A folder in a store.
struct Site {
  FileSystem& files;
  std::string top;

  std::string at(const std::string& name) const { return top + "/" + name; }
  Kind kind(const std::string& name) const { return files.stat(at(name)).kind; }

  void write(const std::string& name, ByteView bytes) const {
    const auto file = files.create(at(name), WriteMode::plain);
    // In pieces of growing sizes.
    for (std::size_t size = 1; !bytes.empty(); size = size * 3 + 1) {
      file->append(bytes.first(std::min(size, bytes.size())));
      bytes = bytes.subspan(std::min(size, bytes.size()));
    }
    file->close();
  }

  Bytes read(const std::string& name) const {
    const auto file = files.open(at(name));
    const std::uint64_t size = file->status().size;
    expect(size == files.stat(at(name)).size, "a reader and `stat` disagree about a size");
    Bytes bytes(size + 10);
    bytes.resize(file->read_at(0, bytes));
    expect(bytes.size() == size,
           fmt::format("a read gave {} bytes of a file of {}", bytes.size(), size));
    return bytes;
  }

  Names names(const std::string& folder = {}) const {
    Names found = files.list(folder.empty() ? top : at(folder));
    for (std::string& path : found) path.erase(0, path.rfind('/') + 1);
    std::ranges::sort(found);
    return found;
  }

  void expect_names(const std::string& folder, Names wanted) const {
    std::ranges::sort(wanted);
    Names found = names(folder);
    // Some object stores still list a folder for a while after it was emptied.
    std::erase_if(found, [&](const std::string& name) {
      return std::ranges::count(wanted, name) == 0 && kind(folder + "/" + name) == Kind::missing;
    });
    expect(found == wanted,
           fmt::format("a folder lists {}, not {}", quote(join(found)), quote(join(wanted))));
  }
};

void compare_ranges(const Site& site, const std::string& name, ByteView whole) {
  const auto file = site.files.open(site.at(name));
  std::minstd_rand random(1);
  for (int i = 0; i < 40; ++i) {
    const std::size_t start = random() % (whole.size() + 3);
    Bytes got(random() % (i % 2 == 0 ? 100 : 300'000) + 1);
    // What is announced is not always what is read.
    if (i % 3 != 0) will_read(*file, {start, start + random() % 500'000});
    const ByteView rest = whole.subspan(std::min(start, whole.size()));
    const ByteView wanted = rest.first(std::min(got.size(), rest.size()));
    got.resize(file->read_at(start, got));
    expect(std::ranges::equal(got, wanted),
           fmt::format("a read of {} bytes at {} gave others", wanted.size(), start));
  }
}

void check_missing(const Site& site) {
  const std::string name = "missing-" + random_hex(8);
  expect(site.kind(name) == Kind::missing, "`stat` finds a path that names nothing");
  expect(is_refused([&] { site.read(name); }), "a path that names nothing can be read");
}

void check_present_files(const Site& site) {
  constexpr std::uint64_t kLargest = 64 * kMiB;
  int left = 5;
  for (const std::string& name : site.names()) {
    const FileStatus status = site.files.stat(site.at(name));
    expect(status.kind != Kind::missing, "`stat` does not find what `list` gave");
    if (status.kind == Kind::file && status.size <= kLargest && left-- > 0)
      compare_ranges(site, name, site.read(name));
  }
  if (left == 5) throw Skip("the folder has no file of at most 64 MiB");
}

void check_round_trips(const Site& site) {
  for (const std::size_t size : {0UL, 1UL, 70 * kKiB + 1, 9 * kMiB + 1}) {
    const Bytes content = random_content(size, 1);
    site.write("file", content);
    expect(site.read("file") == content, fmt::format("a file of {} bytes came back changed", size));
  }
}

void check_ranges(const Site& site) {
  const Bytes content = random_content(3 * kMiB + 7, 2);
  site.write("file", content);
  compare_ranges(site, "file", content);
}

void check_listing(const Site& site) {
  Names names{"a", "a b", "a+b", "a=b", "a%20b", "a&<b>", "a?b#c", "é", "A"};
  for (const std::string& name : names) site.write(name, as_bytes(name));
  site.files.make_folder(site.at("ab/c"));
  site.write("ab/c/d", {});
  for (const std::string& name : names)
    expect(as_text(site.read(name)) == name, quote(name) + " leads to another file");
  names.emplace_back("ab");
  site.expect_names({}, names);
  expect(site.kind("ab") == Kind::folder && site.kind("ab/c/d") == Kind::file,
         "`stat` mistakes a folder and a file");
  for (const std::string& name : names) {
    const FileStatus alone = site.files.stat(site.at(name));
    const ListingScope scope;
    site.names();
    const FileStatus listed = site.files.stat(site.at(name));
    expect(alone.kind == listed.kind &&
               (alone.kind != Kind::file ||
                (alone.size == listed.size && alone.identity == listed.identity &&
                 alone.revision == listed.revision)),
           "`list` and `stat` disagree about " + quote(name));
  }
}

void check_versions(const Site& site) {
  site.write("file", as_bytes("old"));
  const FileVersion listed = version_of(site.files, site.at("file"));
  Bytes got(3);
  const auto read = [&] {
    const ListedFile file(site.files, site.at("file"), listed);
    file.read_at(0, got);
    file.check_unchanged();
  };
  read();
  site.write("file", as_bytes("new"));
  expect(is_refused(read) || as_text(got) == "old", "a replaced file passes for the listed one");
}

void check_removal(const Site& site) {
  site.files.make_folder(site.at("a/b"));
  for (const char* name : {"a/b/c", "a/d", "ab"}) site.write(name, as_bytes("x"));
  site.files.remove(site.at("a"));
  site.expect_names({}, {"ab"});
}

void check_commits(const Site& site) {
  const auto save = [&](IfExists mode, const std::string& name, bool commits) {
    const std::string job = random_hex(12);
    const auto driver = site.files.committer(site.at("out"), job);
    driver->set_up(mode);
    std::vector<Bytes> receipts;
    for (const char* text : {"loser", "winner", "late"}) {
      const auto file = site.files.committer(site.at("out"), job)->create(name, AttemptId(0));
      file->append(as_bytes(text));
      file->close();
      receipts.push_back(file->receipt());
    }
    expect(site.kind("out/" + name) == Kind::missing, "a file is seen before its commit");
    if (commits) driver->commit({&receipts[1], 1});
    driver->clean_up();
    if (!commits) return;
    expect(as_text(site.read("out/" + name)) == "winner", "a commit took the wrong attempt");
  };
  site.write("other", {});
  save(IfExists::refuse, "a", false);
  site.expect_names({}, {"other"});
  save(IfExists::refuse, "k=1/a", true);
  expect(is_refused([&] { save(IfExists::refuse, "b", true); }), "an output is written twice");
  save(IfExists::add, "b", true);
  site.expect_names("out", {"_SUCCESS", "b", "k=1"});
  save(IfExists::replace, "c", true);
  site.expect_names("out", {"_SUCCESS", "c"});
  site.expect_names({}, {"other", "out"});
}

void check_threads(const Site& site) {
  in_two_threads([&](unsigned thread) {
    for (unsigned i = 0; i < 5; ++i) {
      const std::string name = fmt::format("{}-{}", thread, i);
      const Bytes content = random_content(100'000, 2 * i + thread);
      site.write(name, content);
      expect(site.read(name) == content, "a file came back changed");
    }
  });
}

}  // namespace

std::vector<Check> file_system_checks(const FileSystemPlugin& plugin, const Conf& conf,
                                      const std::string& url) {
  const bool writes = plugin.table.open_writer != nullptr;
  std::vector<Check> checks;
  const auto add = [&](const char* name, void (*work)(const Site&)) {
    const auto run = [=] {
      if (!plugin.serves(scheme_of(url)))
        throw Skip(fmt::format("it needs --url {}://AUTHORITY/FOLDER", plugin.schemes[0]));
      const std::shared_ptr<FileSystem> files = make_plugin_file_system({plugin}, conf);
      if (!writes) return work({*files, url});
      const Site site{*files, url + "/faro-check-" + random_hex(12)};
      files->make_folder(site.top);
      const std::shared_ptr<void> removing(nullptr, [&](void*) { files->remove(site.top); });
      work(site);
    };
    checks.push_back({name, {{"", run}}});
  };
  add("a missing path", check_missing);
  if (!writes) {
    add("ranges of its files", check_present_files);
    return checks;
  }
  add("round trips", check_round_trips);
  add("ranges", check_ranges);
  add("listing, and odd names", check_listing);
  add("a replaced file", check_versions);
  add("removal", check_removal);
  add("commits", check_commits);
  add("two threads", check_threads);
  return checks;
}

}  // namespace faro::cli::check
