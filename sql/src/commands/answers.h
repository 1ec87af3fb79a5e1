#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/views.h"

namespace faro::sql {

/// Nothing is a null.
using AnswerRow = std::vector<std::optional<std::string>>;

/// A query of these rows, in their order. The schema is DDL, and each text is cast to its type.
Query answer_of(std::string_view schema, const std::vector<AnswerRow>& rows);
/// The column `plan`, with a row for each line.
Query plan_lines(const std::string& plan);

}  // namespace faro::sql
