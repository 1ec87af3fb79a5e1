#pragma once

#include <orc/OrcFile.hh>

#include "formats/orc_module.h"

/// What the files of the ORC module share.
namespace faro::sql {

/// Spark's attribute for a type that ORC stores as another.
inline constexpr const char* kSparkTypeAttribute = "spark.sql.catalyst.type";
/// Marks faro's files. Spark reads all that this library writes by the hybrid calendar.
inline constexpr const char* kHybridKey = "faro.hybrid.calendar";

/// Reserves what the library allocates. It outlives all that has used it.
class OrcMemory final : public orc::MemoryPool {
 public:
  explicit OrcMemory(MemoryBudget& budget) : reservation_(budget) {}

  char* malloc(std::uint64_t size) override;
  void free(char* data) override;

 private:
  Reservation reservation_;
  std::size_t used_ = 0;
};

/// A file's columns, as a stored schema.
Schema schema_of_orc(const orc::Type& root);
std::unique_ptr<orc::Type> orc_type_of(const DataType& type);

/// The file and the memory outlive the reader.
std::unique_ptr<orc::Reader> open_orc(const ListedFile& file, OrcMemory& memory);
/// In a catch block: throws an Error that names the file, and blames it for the library's errors.
[[noreturn]] void rethrow_in_orc(const std::string& path, std::string_view place = {});

std::unique_ptr<ChunkSource> read_orc(const SplitRequest& request, const FormatContext& context);
void write_orc(ChunkSource& rows, const Schema& schema, const OrcModule::WriteOptions& options,
               WritableFile& file, const ScanScope& scope);

}  // namespace faro::sql
