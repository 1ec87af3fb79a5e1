#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/shuffle/map_writer.h"

namespace faro {

/// Takes the output of the `sort` manager to the host's paths. Until `commit` the files have other
/// names, and without it, destruction removes them.
class SparkOutput final : public OutputTarget {
 public:
  /// `index` and `checksum` are empty if those files are not wanted.
  SparkOutput(std::string data, std::string index, std::string checksum, AttemptId attempt,
              Disk& disk);
  SparkOutput(const SparkOutput&) = delete;
  SparkOutput& operator=(const SparkOutput&) = delete;
  ~SparkOutput() override;

  std::unique_ptr<File> create_data() override;
  void write_file(std::string_view suffix, ByteView content) override;
  /// Returns each partition's checksum, if there are any.
  std::vector<std::uint64_t> commit();

 private:
  std::unique_ptr<File> create(const std::string& path);

  Disk* disk_;
  std::string data_;
  std::string index_;
  std::string checksum_;
  std::string uncommitted_;
  std::vector<std::string> created_;
  std::size_t renamed_ = 0;
  std::vector<std::uint64_t> checksums_;
};

}  // namespace faro
