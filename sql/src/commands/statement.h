#pragma once

#include <optional>
#include <string_view>

#include "session/state.h"

namespace faro::sql {

/// Takes one statement as a user wrote it. A query is returned without having run. Any other
/// statement runs at once.
std::optional<Query> run_statement(SessionState& session, std::string_view text);

/// What SET does.
void set_key(SessionState& session, std::string_view key, std::string_view value);

}  // namespace faro::sql
