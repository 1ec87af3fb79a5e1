#pragma once

#include "formats/format.h"

/// The two halves of avro_format().
namespace faro::sql {

/// Hive's key for a file whose dates are all Gregorian. faro sets it too.
inline constexpr const char* kAvroGregorianKey = "writer.proleptic";

Schema avro_file_schema(const ListedFile& file, MemoryBudget& memory);
/// `rebase` is the option datetimeRebaseMode, in lower case.
std::unique_ptr<ChunkSource> read_avro(const SplitRequest& request, std::string_view rebase,
                                       const FormatContext& context);

/// `json` is from avro_schema_json, and `codec` the name in the header.
void write_avro(ChunkSource& rows, const Schema& schema, std::string_view json,
                std::string_view codec, WritableFile& file, const ScanScope& scope);

}  // namespace faro::sql
