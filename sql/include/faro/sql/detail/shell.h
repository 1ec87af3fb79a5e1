#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "faro/sql/session.h"

#pragma GCC visibility push(default)

namespace faro::sql::detail {

// What `faro sql` is made of.

enum class ResultFormat : std::uint8_t { table, csv, json };
using Print = std::function<void(std::string_view text)>;

/// Runs the statements at the front of `script` that end in a semicolon, and takes each off before
/// it runs. With `to_the_end`, the last needs no semicolon.
void run_script(const Session& session, std::string_view& script, bool to_the_end,
                ResultFormat format, const Print& print);

}  // namespace faro::sql::detail

#pragma GCC visibility pop
