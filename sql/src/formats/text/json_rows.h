#pragma once

#include "formats/format.h"

namespace faro::sql {

std::unique_ptr<ChunkSource> open_json_rows(const SplitRequest& request,
                                            const FormatContext& context);

/// From a sample of the files. It adds to the options what readers need to know of that.
Schema infer_json_schema(std::span<const DataFile> files, Options& options,
                         const FormatContext& context);

}  // namespace faro::sql
