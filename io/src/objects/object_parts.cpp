#include "faro/io/object_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "faro/base/text.h"
#include "objects/decompressed.h"
#include "objects/object_format.h"

namespace faro {
namespace {

class ObjectStream final : public ByteSource {
 public:
  ObjectStream(ObjectFile file, const Codec& codec, MemoryBudget& budget)
      : stored_(std::move(file.records)), raw_(codec, stored_, budget) {}

  bool read(Buffer& out) override { return raw_.read(out); }

 private:
  RecordFrames stored_;
  Decompressed raw_;
};

[[noreturn]] void refuse_folder(const std::string& folder, const std::string& fault) {
  throw Error(ErrorCode::bad_data, fmt::format("the folder {} {}", quote_if_needed(folder), fault));
}

}  // namespace

bool is_object_file(FileSystem& files, const std::string& path) {
  if (files.stat(path).kind != FileStatus::Kind::file) return false;
  std::array<std::uint8_t, kObjectMagic.size()> start{};
  files.open(path)->read_at(0, start);
  return as_text(start) == kObjectMagic;
}

ObjectHeader read_object_header(FileSystem& files, const std::string& path) {
  return open_object_file(files, path).header;
}

std::uint64_t verify_object_file(FileSystem& files, const std::string& path) {
  return open_object_file(files, path).records.verify();
}

std::unique_ptr<ByteSource> open_object_stream(FileSystem& files, const std::string& path,
                                               const Codec& codec, MemoryBudget& budget) {
  return std::make_unique<ObjectStream>(open_object_file(files, path), codec, budget);
}

void order_object_parts(const std::string& folder, std::vector<ObjectPart>& parts) {
  if (parts.empty()) refuse_folder(folder, "has no object files");
  std::ranges::sort(parts, {},
                    [](const ObjectPart& part) { return std::tie(part.index, part.path); });
  const auto name = [&](std::size_t i) { return quote_if_needed(parts[i].path); };
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].save != parts[0].save) {
      refuse_folder(folder, fmt::format("mixes two saves, {} and {}; a glob would read both",
                                        name(0), name(i)));
    }
    if (parts[i].index == parts[i - 1].index)
      refuse_folder(folder, fmt::format("has one part twice, as {} and {}", name(i - 1), name(i)));
  }
  std::size_t present = 0;
  while (present < parts.size() && parts[present].index == present) ++present;
  if (present < parts[0].count) {
    refuse_folder(folder, fmt::format("lacks part-{:05}: {} parts were saved, and it has {}",
                                      present, parts[0].count, parts.size()));
  }
}

}  // namespace faro
