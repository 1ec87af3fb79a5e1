#pragma once

#include "formats/format.h"

namespace faro::sql {

// Both read a sample of the files, whose dialect is among the options.

/// Notes the decimal separator and the order of day and month that the values show. Throws if they
/// could be meant in two ways. Columns of the type NULL may hold anything.
void guess_csv_spelling(std::span<const DataFile> files, const Schema& schema, Options& options,
                        const FormatContext& context);

/// Gives each column the type that holds its values without loss.
void infer_csv_types(std::span<const DataFile> files, Schema& schema, const Options& options,
                     const FormatContext& context);

}  // namespace faro::sql
