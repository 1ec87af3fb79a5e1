#include "inspect/map_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/abi/shuffle.h"
#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/shuffle/manager.h"

namespace faro::cli {
namespace {

using detail::kSparkNumberSize;
using detail::place_of;

constexpr std::string_view kChecksumSuffix = "checksum.";

[[noreturn]] void fault(const std::string& place, const std::string& cause) {
  throw Error(ErrorCode::bad_data, place + ": " + cause);
}

[[noreturn]] void missing(const MapFiles& files, std::string_view suffix) {
  fault(quote_if_needed(files.paths.begin()->second),
        fmt::format("{}.{} is missing; if spark.local.dir has several folders, name them all",
                    quote_if_needed(files.name), suffix));
}

std::uint64_t size_of(const std::string& path) {
  return local_disk().open(path, OpenMode::read)->size();
}

std::string name_of(const std::string& path) {
  return quote_if_needed(path.substr(path.rfind('/') + 1));
}

}  // namespace

Extent Block::open() const { return {local_disk().open(path, OpenMode::read), offset, size}; }

std::string Block::place(std::uint64_t into) const {
  return place_of(path, partition, offset + into);
}

MapOutput::MapOutput(const MapFiles& files) {
  if (files.paths.contains(std::string(kSidecarSuffix))) read_sidecar(files);
  if (files.paths.contains("index")) {
    read_index(files);
  } else if (!sidecar_ || sidecar_->description[std::string(kShuffleManager.key)] == "sort") {
    missing(files, "index");
  }
  for (const auto& [suffix, path] : files.paths) {
    if (suffix.starts_with(kChecksumSuffix))
      read_checksums(path, suffix.substr(kChecksumSuffix.size()));
  }
}

void MapOutput::read_sidecar(const MapFiles& files) {
  const std::string& path = files.paths.at(std::string(kSidecarSuffix));
  const std::string bytes = read_file(path, kGiB);
  try {
    sidecar_ = Sidecar::decode(as_bytes(bytes));
  } catch (const Error& error) {
    throw error.within(fmt::format("{}, bytes 0 to {}", quote_if_needed(path), bytes.size()));
  }
  partitions_ = static_cast<std::uint32_t>(sidecar_->blocks.size());
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
    const BlockEntry& entry = sidecar_->blocks[partition];
    if (entry.stored_bytes == 0) continue;
    const bool own = entry.file == FARO_OWN_FILE;
    if (own && !files.paths.contains("data")) missing(files, "data");
    blocks_.push_back({partition,
                       own ? files.paths.at("data")
                           : folder + block_file_name(sidecar_->output, sidecar_->slot, entry.file),
                       entry.offset, entry.stored_bytes});
  }
}

void MapOutput::read_index(const MapFiles& files) {
  const std::string& path = files.paths.at("index");
  const std::vector<std::uint64_t> offsets = detail::read_spark_index(path);
  if (sidecar_) compare_index(path, offsets);
  partitions_ = static_cast<std::uint32_t>(offsets.size() - 1);
  if (!files.paths.contains("data")) {
    if (offsets.back() > 0) missing(files, "data");
    return;
  }
  const std::string& data = files.paths.at("data");
  if (const std::uint64_t size = size_of(data); size != offsets.back()) {
    const auto end = std::upper_bound(offsets.begin(), offsets.end() - 1, size);
    fault(place_of(data, static_cast<std::uint64_t>(end - offsets.begin() - 1),
                   std::min(size, offsets.back())),
          fmt::format("it has {} bytes, and {} says {}; one of them is cut short or damaged", size,
                      name_of(path), offsets.back()));
  }
  for (std::uint32_t partition = 0; !sidecar_ && partition < partitions_; ++partition) {
    const std::uint64_t size = offsets[partition + 1] - offsets[partition];
    if (size > 0) blocks_.push_back({partition, data, offsets[partition], size});
  }
}

void MapOutput::compare_index(const std::string& path,
                              const std::vector<std::uint64_t>& offsets) const {
  const std::size_t count = offsets.size() - 1;
  if (count != partitions_) {
    fault(place_of(path, std::min<std::size_t>(count, partitions_),
                   offsets.size() * kSparkNumberSize),
          fmt::format("it ends after {} partitions, and the sidecar has {}", count, partitions_));
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t size = sidecar_->blocks[i].stored_bytes;
    if (offsets[i + 1] - offsets[i] == size) continue;
    fault(place_of(path, i, (i + 1) * kSparkNumberSize),
          fmt::format("it gives {} bytes, and the sidecar {}", offsets[i + 1] - offsets[i], size));
  }
}

void MapOutput::read_checksums(const std::string& path, const std::string& algorithm) {
  auto sums = detail::SparkChecksums::read(path, algorithm, partitions_);
  auto block = blocks_.begin();
  for (std::uint32_t partition = 0; partition < partitions_; ++partition) {
    if (block != blocks_.end() && block->partition == partition) {
      ++block;
    } else if (sums.values[partition] != sums.start) {
      fault(place_of(path, partition, partition * kSparkNumberSize),
            "the index says that the partition is empty, and its checksum does not");
    }
  }
  checksums_.push_back(std::move(sums));
}

std::vector<std::string> MapOutput::checksum_names() const {
  std::vector<std::string> names;
  names.reserve(checksums_.size() + 1);
  for (const auto& sums : checksums_) names.push_back(sums.algorithm);
  if (sidecar_) names.emplace_back("the sidecar's CRC32C");
  return names;
}

void MapOutput::verify(const Block& block, std::uint64_t limit) const {
  const std::size_t whole_sums = block.size <= limit ? checksums_.size() : 0;
  if (!sidecar_ && whole_sums == 0) return;
  if (const std::uint64_t size = size_of(block.path); size < block.offset + block.size) {
    fault(place_of(block.path, block.partition, size),
          fmt::format("it is cut short; the block ends at {}", block.offset + block.size));
  }
  std::vector<std::uint32_t> found(whole_sums);
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = checksums_[i].start;
  Extent stored = block.open();
  Buffer bytes;
  for (std::size_t chunk = 0; chunk * kChecksumChunk < limit && stored.read(bytes);
       ++chunk, bytes.clear()) {
    for (std::size_t i = 0; i < found.size(); ++i)
      found[i] = checksums_[i].add(bytes.view(), found[i]);
    if (sidecar_ && crc32c(bytes.view(), chunk_seed({sidecar_->output, block.partition}, chunk)) !=
                        sidecar_->blocks[block.partition].checksums[chunk]) {
      fault(block.place(chunk * kChecksumChunk),
            fmt::format("the next {} bytes do not match the sidecar's checksum", bytes.size()));
    }
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto& sums = checksums_[i];
    if (found[i] == sums.values[block.partition]) continue;
    fault(
        block.place(),
        fmt::format("the next {} bytes have the checksum {:08x}, but {} has {:08x} at byte {}; {}",
                    block.size, found[i], name_of(sums.path), sums.values[block.partition],
                    block.partition * kSparkNumberSize,
                    sidecar_ ? "that file is damaged" : "one of them or the index is damaged"));
  }
}

}  // namespace faro::cli
