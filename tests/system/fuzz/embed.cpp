// What an embedding engine's reader takes from other processes: map statuses, sidecar entries, and
// blocks of rows, bytes or Arrow columns. An input is a byte for the kind of shuffle, and then a
// status, an entry and a block, which a transport in memory serves.

#include <algorithm>
#include <array>
#include <deque>

#include "faro/base/checksum.h"
#include "faro/shuffle/detail/arrow_abi.h"
#include "faro/shuffle/detail/sidecar.h"
#include "faro/shuffle/embed_cpp.h"
#include "faro/shuffle/manager.h"
#include "support/temp_dir.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace embed_target {

enum Part : std::uint8_t { kStatus, kEntry, kBlock, kParts };
constexpr std::uint8_t kLeaveSize = 0x80;
constexpr std::size_t kAttemptAt = 20;  // In a status.

// Arrow formats, each before its children. The first two shuffles are of rows and of bytes.
const std::vector<std::vector<const char*>> kColumns{{},
                                                     {},
                                                     {"+s", "b", "u"},
                                                     {"+s", "vu", "w:3"},
                                                     {"+l", "i"},
                                                     {"+L", "U"},
                                                     {"+vl", "b"},
                                                     {"+vL", "+l", "n"},
                                                     {"+w:2", "+s", "n", "U"},
                                                     {"+L", "+w:2", "n"},
                                                     {"+L", "w:0"},
                                                     {"n"}};

/// A schema, and an array of it in which each string and list has two elements.
class Column {
 public:
  Column(std::span<const char* const>& formats, std::int64_t length) : format_(formats.front()) {
    formats = formats.subspan(1);
    const bool record = format_ == "+s";
    for (int left = record ? 2 : int{format_[0] == '+'}; left > 0; --left) {
      Column& child =
          *children_.emplace_back(std::make_unique<Column>(formats, record ? length : 2 * length));
      schemas_.push_back(&child.schema);
      arrays_.push_back(&child.array);
    }
    schema = {.format = format_.data(),
              .n_children = std::ssize(schemas_),
              .children = schemas_.data(),
              .release = [](ArrowSchema*) {}};
    add_buffers(length);
    array = {.length = length,
             .null_count = -1,
             .n_buffers = std::ssize(buffers_),
             .n_children = std::ssize(arrays_),
             .buffers = buffers_.data(),
             .children = arrays_.data(),
             .release = [](ArrowArray*) {}};
  }

  bool large() const { return format_ == "U" || format_.ends_with('L'); }

  /// Reads all that a host may read of an array of this schema.
  void check(const ArrowArray& read) const {
    require(read.length >= 0 && read.null_count >= 0 && read.null_count <= read.length,
            "an array's counts are in range");
    if (format_ == "n") return;
    require(read.null_count == unset_bits(read), "an array counts its nulls");
    std::int64_t elements = read.length;
    if (format_ == "+w:2") elements = 2 * read.length;
    if (format_ == "u" || format_ == "U" || format_ == "+l" || format_ == "+L") {
      for (std::int64_t i = 0; i < read.length; ++i)
        require(number(read, 1, i) <= number(read, 1, i + 1), "offsets do not fall");
      elements = number(read, 1, read.length);
      if (children_.empty())
        to_bytes({static_cast<const std::uint8_t*>(read.buffers[2]), std::size_t(elements)});
    }
    for (std::size_t i = 0; i < children_.size(); ++i) {
      const ArrowArray& child = *read.children[i];
      children_[i]->check(child);
      if (!format_.starts_with("+v")) {
        require(child.length == elements, "a child is as long as its parent says");
        continue;
      }
      for (std::int64_t row = 0; row < read.length; ++row) {
        const std::int64_t start = number(read, 1, row);
        const std::int64_t size = number(read, 2, row);
        require(start >= 0 && size >= 0 && size <= child.length - start,
                "a view lies in its child");
      }
    }
  }

  ArrowSchema schema{};
  ArrowArray array{};

 private:
  static std::int64_t unset_bits(const ArrowArray& read) {
    const auto* bits = static_cast<const std::uint8_t*>(read.buffers[0]);
    std::int64_t unset = 0;
    for (std::int64_t i = 0; bits != nullptr && i < read.length; ++i)
      unset += ~bits[i / 8] >> i % 8 & 1;
    return unset;
  }

  std::int64_t number(const ArrowArray& read, int buffer, std::int64_t index) const {
    return large() ? static_cast<const std::int64_t*>(read.buffers[buffer])[index]
                   : static_cast<const std::int32_t*>(read.buffers[buffer])[index];
  }

  void add_buffers(std::int64_t length) {
    static const Bytes noise(kKiB, 0x6d);
    const auto numbers = [&](std::int64_t first, std::int64_t step) {
      Buffer& out = kept_.emplace_back();
      for (std::int64_t i = 0; i <= 4 * length; ++i) {
        out.append_le(first + i * step);
        if (!large()) out.resize(out.size() - 4);
      }
      return out.data();
    };
    if (format_ == "n") return;
    buffers_ = {noise.data()};
    if (format_ == "+s" || format_ == "+w:2") return;
    if (format_ == "vu") {
      buffers_.insert(buffers_.end(), {numbers(2, 0), noise.data()});
    } else if (format_.starts_with("+v")) {
      buffers_.insert(buffers_.end(), {numbers(0, 2), numbers(2, 0)});
    } else if (format_[0] == '+') {
      buffers_.push_back(numbers(0, 2));
    } else {
      if (format_ == "u" || format_ == "U") buffers_.push_back(numbers(0, 2));
      buffers_.push_back(noise.data());
    }
  }

  std::string_view format_;
  std::vector<std::unique_ptr<Column>> children_;
  std::vector<ArrowSchema*> schemas_;
  std::vector<ArrowArray*> arrays_;
  std::deque<Buffer> kept_;
  std::vector<const void*> buffers_;
};

struct Kind {
  explicit Kind(std::size_t index)
      : format(static_cast<std::int32_t>(std::min<std::size_t>(index, FARO_FORMAT_ARROW))) {
    std::span<const char* const> formats = kColumns[index];
    if (!formats.empty()) column.emplace(formats, 5);
  }

  const ArrowSchema* schema() const { return column ? &column->schema : nullptr; }

  std::int32_t format;
  std::optional<Column> column;
};

/// An instance whose transport gives `served` for any block.
struct Host {
  explicit Host(const std::string& address) {
    const std::array<const char*, 2> settings{"spark.shuffle.compress=false"};
    const std::array<const char*, 2> folders{temp.path().c_str()};
    faro.emplace(faro_options{
        .settings = settings.data(), .scratch_folders = folders.data(), .memory_limit = 16 * kMiB});
    const auto open = [](void* self, const faro_block_request* const*, std::size_t, void** fetch,
                         faro_error*) -> faro_status {
      *fetch = self;
      return FARO_OK;
    };
    const auto read = [](void* self, void* into, std::size_t capacity, std::size_t* size,
                         std::int32_t* last, faro_error*) -> faro_status {
      ByteView& rest = static_cast<Host*>(self)->served;
      *size = std::min(capacity, rest.size());
      copy_bytes(into, rest.data(), *size);
      rest = rest.subspan(*size);
      *last = rest.empty() ? 1 : 0;
      return FARO_OK;
    };
    faro->use_transport(
        address, {.context = this, .open_fetch = open, .read = read, .close_fetch = [](void*) {}});
  }

  test::TempDir temp;
  std::optional<embed::Instance> faro;
  ByteView served;
};

BlockId block_of(ByteView status) {
  if (status.size() < kAttemptAt + 8) return {};
  return {{ShuffleId(), AttemptId(load_le<std::uint64_t>(&status[kAttemptAt]))}, 0};
}

// The layouts are those of docs/embedding.md and docs/shuffle.md.
void repair(Inputs& parts, bool set_size) {
  Bytes& status = parts[kStatus];
  if (status.size() >= 4)
    store_le(&status[status.size() - 4], crc32c({status.data(), status.size() - 4}));
  Bytes& entry = parts[kEntry];
  if (entry.size() < 44) return;
  if (set_size) {
    for (const std::size_t at : {12, 20}) store_le(&entry[at], parts[kBlock].size());
  }
  store_le(&entry[36], crc32c({entry.data(), 36}, chunk_seed(block_of(status), UINT64_MAX)));
  store_le(&entry[40], crc32c(parts[kBlock], chunk_seed(block_of(status), 0)));
}

void read_all(embed::Reader& reader, const Kind& kind, std::size_t size) {
  if (kind.column) {
    for (ArrowArray array{}; reader.next_arrow(array), array.release != nullptr;) {
      const std::unique_ptr<ArrowArray, void (*)(ArrowArray*)> owner(&array, array.release);
      kind.column->check(array);
    }
    return;
  }
  std::size_t bytes = 0;
  while (const std::optional<embed::Chunk> chunk = reader.next()) {
    bytes += to_bytes(chunk->bytes()).size();
    for (std::size_t i = 0; i < chunk->rows(); ++i) chunk->row(i);
  }
  require(kind.format == FARO_FORMAT_BYTES ? bytes == size || bytes == 0 : bytes <= size,
          "a block gives its own bytes");
}

void run(ByteView input) {
  static Host host("reader");
  const std::uint8_t choice = take_byte(input);
  const Kind kind((choice & ~kLeaveSize) % kColumns.size());
  Inputs parts = split_parts(input, kParts);
  repair(parts, (choice & kLeaveSize) == 0);
  Bytes served = parts[kEntry];
  served.insert(served.end(), parts[kBlock].begin(), parts[kBlock].end());
  host.served = served;
  const auto read = [&] {
    const std::uint32_t partitions = embed::map_info(parts[kStatus]).partitions;
    require(partitions <= kMaxShufflePartitions, "a status keeps to the limit of partitions");
    if (partitions < kKiB) embed::partition_sizes(parts[kStatus]);
    embed::Reader reader(
        *host.faro,
        {.format = kind.format, .partition_count = 1, .map_count = 1, .schema = kind.schema()},
        {&parts[kStatus], 1});
    read_all(reader, kind, parts[kBlock].size());
  };
  // A row is reserved whole, on the word of its block's entry, and nulls take no bytes. So here it
  // is the budget that bounds memory, and not the input.
  refuses(read, {ErrorCode::invalid_argument, ErrorCode::unsupported, ErrorCode::fetch_failed,
                 ErrorCode::out_of_memory});
}

Inputs seeds() {
  const Host host("writer");
  Inputs inputs;
  for (std::size_t index = 0; index < kColumns.size(); ++index) {
    const Kind kind(index);
    embed::Writer writer(*host.faro,
                         {.partitions = 2, .format = kind.format, .schema = kind.schema()});
    const std::array<std::uint32_t, 5> partitions{0, 0, 1, 0, 0};
    const std::array<std::size_t, 5> ends{1, 3, 3, 3, 7};
    for (int batch = 0; batch < 2; ++batch) {
      if (kind.column) {
        writer.write_arrow(kind.column->array, partitions.data());
      } else {
        writer.write_rows(as_bytes("abcdefg"), ends, partitions);
        writer.write_block(0, as_bytes("block"));
      }
    }
    Bytes status = writer.commit().map_status;
    embed::Block block(*host.faro, as_bytes(ShuffleManager::key(block_of(status))));
    Bytes served(block.size());
    block.read(0, served);
    store_le<std::uint64_t>(&status[kAttemptAt], 0);  // It is random.
    const auto rows = served.begin() + BlockEntry::kFixedSize + 4;
    inputs.push_back(make_input({index}, {status, {served.begin(), rows}, {rows, served.end()}}));
  }
  return inputs;
}

}  // namespace embed_target
}  // namespace

const Target kEmbed{"embed", embed_target::run, embed_target::seeds};

}  // namespace faro::fuzz
