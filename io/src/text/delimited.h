#pragma once

#include <string_view>

#include "faro/io/listed_file.h"
#include "text/lines.h"

/// Records that end at a delimiter of the user's choice.
namespace faro {

/// The bytes of the records that a split owns. However a file is split, its records are those that
/// one reader finds from its start.
ByteRange whole_records(const ListedFile& file, ByteRange split, std::string_view delimiter,
                        const CancelFlag& cancel);

/// Pushes the records as std::string_view. The source begins at `range.start`, and the range is
/// what `whole_records` gave, or has no end.
void read_delimited(ByteSource& source, const LineRange& range, std::string_view delimiter,
                    const TaskScope& scope, Sink& out);

}  // namespace faro
