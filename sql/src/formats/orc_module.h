#pragma once

#include "formats/format.h"

namespace faro::sql {

/// All that needs Apache ORC's library. It is in sql/orc, and is loaded when it is first used,
/// since that library brings some sixty others.
class OrcModule {
 public:
  struct WriteOptions {
    std::string codec;  ///< none, zlib, snappy, lz4 or zstd.
    std::uint64_t stripe_size = 0;
  };

  virtual ~OrcModule() = default;

  virtual Schema file_schema(const ListedFile& file, MemoryBudget& memory) const = 0;
  virtual std::unique_ptr<ChunkSource> read(const SplitRequest& request,
                                            const FormatContext& context) const = 0;
  virtual void write(ChunkSource& rows, const Schema& schema, const WriteOptions& options,
                     WritableFile& file, const ScanScope& scope) const = 0;
};

}  // namespace faro::sql

extern "C" [[gnu::visibility("default")]] const faro::sql::OrcModule* faro_orc_module();
