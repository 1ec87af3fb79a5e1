#include "spark/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "blocks/arguments.h"

namespace faro {

SparkOutput::SparkOutput(std::string data, std::string index, std::string checksum,
                         AttemptId attempt, Disk& disk)
    : disk_(&disk),
      data_(std::move(data)),
      index_(std::move(index)),
      checksum_(std::move(checksum)),
      uncommitted_(fmt::format(".{:x}.tmp", attempt.value)) {
  if (data_.empty()) wrong_call("faro_spark_files needs a path for the data");
  if (data_ == index_ || data_ == checksum_ || (!index_.empty() && index_ == checksum_)) {
    wrong_call("faro_spark_files names one path twice");
  }
}

SparkOutput::~SparkOutput() {
  for (std::size_t i = 0; i < created_.size(); ++i) {
    disk_->remove(i < renamed_ ? created_[i] : created_[i] + uncommitted_);
  }
}

std::unique_ptr<File> SparkOutput::create(const std::string& path) {
  created_.push_back(path);
  return disk_->open(path + uncommitted_, OpenMode::create);
}

std::unique_ptr<File> SparkOutput::create_data() { return create(data_); }

void SparkOutput::write_file(std::string_view suffix, ByteView content) {
  const bool is_checksum = suffix.starts_with("checksum.");
  if (!is_checksum && suffix != "index") return;
  for (std::size_t at = 0; is_checksum && at + 8 <= content.size(); at += 8) {
    checksums_.push_back(load_be<std::uint64_t>(content.data() + at));
  }
  const std::string& path = is_checksum ? checksum_ : index_;
  if (path.empty()) return;
  const std::unique_ptr<File> file = create(path);
  file->append(content);
  file->close();
}

std::vector<std::uint64_t> SparkOutput::commit() {
  // Spark expects the file even if every partition is empty.
  if (std::ranges::find(created_, data_) == created_.end()) create_data()->close();
  if (const auto index = std::ranges::find(created_, index_); index != created_.end()) {
    std::swap(*index, created_.back());
  }
  for (const std::string& path : created_) {
    disk_->rename(path + uncommitted_, path);
    ++renamed_;
  }
  created_.clear();
  return std::move(checksums_);
}

}  // namespace faro
