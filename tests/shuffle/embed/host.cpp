#include "host.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "faro/base/disk.h"
#include "support/paths.h"

namespace faro::test {
namespace {

embed::Instance open_in(const std::string& folder, std::vector<const char*> settings,
                        faro_options options) {
  settings.push_back(nullptr);
  const std::vector<const char*> folders{folder.c_str(), nullptr};
  options.settings = settings.data();
  options.scratch_folders = folders.data();
  return embed::Instance(options);
}

}  // namespace

Ledger::Ledger() : hooks_{.struct_size = sizeof hooks_, .context = this} {
  hooks_.reserve = [](void* context, std::size_t bytes, std::int32_t required) -> std::int32_t {
    Ledger& self = *static_cast<Ledger*>(context);
    if (self.on_reserve && !self.on_reserve(bytes, required != 0)) return 0;
    if (self.held + bytes > self.limit) return 0;
    self.held += bytes;
    return 1;
  };
  hooks_.release = [](void* context, std::size_t bytes) {
    Ledger& self = *static_cast<Ledger*>(context);
    EXPECT_GE(self.held.fetch_sub(bytes), bytes);
    if (self.on_release) self.on_release();
  };
}

Ledger::~Ledger() { EXPECT_EQ(held, 0U); }

Host::Host(std::vector<const char*> settings, faro_options options)
    : faro(open_in(scratch.path(), std::move(settings), options)) {}

std::vector<std::string> Host::files() const { return files_in(scratch.path()); }

Bytes adopt_golden(Host& host, const std::string& name) {
  const std::string folder = source_path("tests/shuffle/embed/golden/" + name);
  Bytes status = to_bytes(as_bytes(read_file(folder + "/status")));
  const std::filesystem::path own = *std::filesystem::directory_iterator(host.scratch.path());
  std::filesystem::copy(folder + "/shuffle_0", own / "shuffle_0");
  // Under the writer's address, the host reads the files from its own disk.
  host.faro.use_transport(
      embed::map_info(status).address,
      {.open_fetch = [](void*, const faro_block_request* const*, std::size_t, void**,
                        faro_error* error) { return faro_fail(error, FARO_IO, "no peers"); },
       .read = [](void*, void*, std::size_t, std::size_t*, std::int32_t*,
                  faro_error* error) { return faro_fail(error, FARO_IO, "no peers"); },
       .close_fetch = [](void*) {}});
  return status;
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::uint64_t Rows::random() {
  state_ ^= state_ << 13;
  state_ ^= state_ >> 7;
  return state_ ^= state_ << 17;
}

void Rows::write(embed::Writer& writer, std::size_t count, std::size_t longest) {
  std::string data;
  std::vector<std::size_t> ends;
  std::vector<std::uint32_t> partitions;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = random() % (longest + 1);
    std::string row(size + 8, '\0');
    for (std::size_t at = 0; at < size; at += 8) store_le(row.data() + at, random());
    row.resize(size);
    data += row;
    ends.push_back(data.size());
    partitions.push_back(static_cast<std::uint32_t>(random() % partitions_));
    expected[partitions.back()].push_back(std::move(row));
  }
  writer.write_rows(as_bytes(data), ends, partitions);
}

Bytes Rows::commit(const Host& host, std::uint32_t map, std::size_t count, std::size_t longest) {
  embed::Writer writer(host.faro, {.map = map, .partitions = partitions_});
  write(writer, count, longest);
  return writer.commit().map_status;
}

embed::Reader open_all(const Host& host, const std::vector<Bytes>& statuses,
                       faro_reader_options options) {
  options.partition_count = embed::map_info(statuses.at(0)).partitions;
  options.map_count = static_cast<std::uint32_t>(statuses.size());
  return {host.faro, options, statuses};
}

Partitions read_rows(embed::Reader& reader) {
  Partitions rows;
  while (const std::optional<embed::Chunk> chunk = reader.next()) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(chunk->bytes().data()) % 64, 0U);
    std::vector<std::string>& partition = rows[chunk->partition()];
    for (std::size_t i = 0; i < chunk->rows(); ++i) partition.emplace_back(as_text(chunk->row(i)));
  }
  return rows;
}

Partitions read_all(const Host& host, const std::vector<Bytes>& statuses) {
  embed::Reader reader = open_all(host, statuses);
  return read_rows(reader);
}

}  // namespace faro::test
