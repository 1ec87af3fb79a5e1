// Object files, as Context::object_file reads them, and the frames of checkpoints and cached
// blocks. An input is a byte of flags, and then the parts of a folder, or frames.

#include <algorithm>

#include "faro/base/checksum.h"
#include "faro/faro.h"
#include "faro/io/record_frames.h"
#include "io/src/objects/object_format.h"
#include "support/temp_dir.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace objects_target {

using Row = std::pair<std::string, std::int64_t>;

enum Flag : std::uint8_t { kFrames = 1, kLeaveChecksums = 2, kCompressed = 4 };
constexpr std::size_t kMostParts = 3;
const std::vector<Row> kRows{{"one", 1}, {"", -2}, {"three", 1LL << 40}};

Conf quiet() { return Conf().set("spark.master", "local[1]").set("spark.log.level", "OFF"); }

struct Site {
  TaskScope scope() { return {budget, scratch, cancel, metrics}; }

  test::TempDir folder;
  test::TempDir spare;
  Scratch scratch{{spare.path()}};
  FixedBudget budget{64 * kMiB, 64 * kMiB};
  CancelFlag cancel;
  TaskMetrics metrics;
  Context context{quiet()};
};

Site& site() {
  static Site one;
  return one;
}

// The layout is that of docs/files.md.
void repair_frames(MutableByteView file, std::size_t at) {
  for (std::uint32_t checksum = 0; at + 8 <= file.size();) {
    const std::size_t size = load_le<std::uint32_t>(&file[at]);
    if (size > file.size() - at - 8) return;
    checksum = crc32c(file.subspan(at, 4 + size), checksum);
    store_le(&file[at + 4 + size], checksum);
    at += size + 8;
  }
}

// Returns the number of records that the file states.
std::uint64_t write_again(const std::string& path, const std::string& copy) {
  FileSystem& files = site().context.file_systems().of(path);
  ObjectFile original = open_object_file(files, path);
  Buffer stored;
  while (original.records.read(stored)) {
  }
  const std::uint64_t records = original.records.verify();
  local_disk().remove(copy);
  const auto file = files.create(copy, WriteMode::plain);
  FrameWriter frames = start_object_file(*file, original.header);
  frames.write(stored.view());
  frames.write_frame({});
  frames.write_frame({reinterpret_cast<const std::uint8_t*>(&records), sizeof records});
  file->close();
  return records;
}

void check_folder(Inputs parts, bool repair) {
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < kMostParts; ++i) {
    const std::string path = site().folder / ("part-0000" + std::to_string(i));
    local_disk().remove(path);
    if (i >= parts.size()) continue;
    if (repair) repair_frames(parts[i], kObjectMagic.size() + 4);
    write_file(path, parts[i]);
    paths.push_back(path);
  }
  std::size_t rows = 0;
  const auto read = [&] { rows = site().context.object_file<Row>(site().folder.path()).count(); };
  // A file names its serializer, its codec and their settings.
  if (refuses(read, {ErrorCode::invalid_argument, ErrorCode::unsupported})) return;
  const std::string first = site().spare / "first";
  const std::string second = site().spare / "second";
  for (const std::string& path : paths) {
    rows -= write_again(path, first);
    write_again(first, second);
    require(read_file(first) == read_file(second), "a file comes back as it was written");
  }
  require(rows == 0, "a folder has the records that its files state");
}

SpillFormat frame_format(std::size_t flags) {
  return {Plan(Serializer(plugins(), {}, "packed"), type_of<Row>(), Layout::key_value),
          Codec(plugins(), {}, (flags & kCompressed) != 0 ? "snappy" : "none")};
}

void check_frames(Bytes frames, std::uint8_t flags) {
  if ((flags & kLeaveChecksums) == 0) repair_frames(frames, 0);
  const FrameReader reader(
      [&](std::uint64_t offset, MutableByteView into) {
        const std::size_t size = std::min<std::size_t>(into.size(), frames.size() - offset);
        copy_bytes(into.data(), frames.data() + offset, size);
        return size;
      },
      "frames", 0);
  const bool damaged = refuses([&] { RecordFrames(reader).verify(); });
  SinkOf ignore([](const Batch&) {});
  const bool unread = refuses(
      [&] { RecordFrames(reader).read_records(frame_format(flags), site().scope(), ignore); });
  require(unread || !damaged, "damaged frames are not read");
}

void run(ByteView input) {
  const std::uint8_t flags = take_byte(input);
  if ((flags & kFrames) != 0) {
    check_frames(to_bytes(input), flags);
  } else {
    check_folder(split_parts(input), (flags & kLeaveChecksums) == 0);
  }
}

Bytes saved_seed(const char* serializer, const char* codec, std::size_t slices) {
  const test::TempDir temp;
  Context context(quiet().set(kSerializer.key, serializer).set(kCodec.key, codec));
  context.parallelize(kRows, slices).save_as_object_file(temp / "out");
  Inputs parts;
  for (std::size_t i = 0; i < slices; ++i) {
    parts.push_back(file_bytes(temp / ("out/part-0000" + std::to_string(i))));
    std::fill_n(parts.back().begin() + 16, sizeof(ObjectHeader::save), 0);  // It is random.
  }
  return make_input({0}, parts);
}

Inputs seeds() {
  Inputs inputs;
  for (const char* serializer : {"java", "kryo", "packed", "capnp"})
    inputs.push_back(saved_seed(serializer, "none", 1));
  for (const char* codec : {"lz4", "snappy", "lzf", "zstd"})
    inputs.push_back(saved_seed("packed", codec, 2));
  for (const std::size_t flags : {int{kFrames}, kFrames | kCompressed}) {
    Buffer frames;
    RecordFrameWriter writer(frame_format(flags),
                             {0, kKiB, [&](ByteView bytes) { frames.append(bytes); }});
    writer.push({kRows.data(), kRows.size()});
    writer.finish();
    inputs.push_back(make_input({flags}, {to_bytes(frames.view())}));
  }
  return inputs;
}

}  // namespace objects_target
}  // namespace

const Target kObjects{"objects", objects_target::run, objects_target::seeds};

}  // namespace faro::fuzz
