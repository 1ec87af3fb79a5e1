#include "spark_files.h"

#include <numeric>

#include "faro/base/checksum.h"

namespace faro {

SparkFiles::SparkFiles(kit::MapTask task)
    : task_(task), algorithm_(task.settings().text(kChecksumAlgorithm)), sizes_(task.partitions()) {
  if (!task.settings().flag(kChecksumEnabled)) return;
  checksum_ = algorithm_ == "CRC32" ? crc32 : crc32c;
  if (algorithm_ == "ADLER32") checksum_ = adler32;
  checksums_.resize(task.partitions(), checksum_ == adler32 ? 1 : 0);
}

void SparkFiles::append(std::uint32_t partition, ByteView bytes) {
  task_.write_block(partition, FARO_OWN_FILE, bytes);
  sizes_[partition] += bytes.size();
  if (checksum_ != nullptr) {
    checksums_[partition] = checksum_(bytes, static_cast<std::uint32_t>(checksums_[partition]));
  }
}

void SparkFiles::finish() {
  std::vector<std::uint64_t> offsets(sizes_.size() + 1);
  std::partial_sum(sizes_.begin(), sizes_.end(), offsets.begin() + 1);
  write_numbers("index", offsets);
  if (checksum_ != nullptr) write_numbers("checksum." + algorithm_, checksums_);
}

void SparkFiles::write_numbers(const std::string& suffix,
                               std::vector<std::uint64_t>& numbers) const {
  for (std::uint64_t& number : numbers) number = swap_bytes(number);
  task_.write_file(suffix.c_str(), {reinterpret_cast<const std::uint8_t*>(numbers.data()),
                                    numbers.size() * sizeof(std::uint64_t)});
}

}  // namespace faro
