#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "faro/sql/session.h"

#pragma GCC visibility push(default)

namespace faro::sql::detail {

// What `faro sql` is made of.

enum class ResultFormat : std::uint8_t { table, csv, json };
using Print = std::function<void(std::string_view text)>;

/// Takes the first statement and its semicolon off the script, if there is a semicolon.
std::optional<std::string_view> next_statement(const Session& session, std::string_view& script);
/// Whether the text has only spaces, comments and semicolons.
bool is_blank(std::string_view text);

/// Runs one statement. For a query it prints the rows, perhaps on another thread, and counts them.
std::optional<std::uint64_t> run_and_print(const Session& session, std::string_view statement,
                                           ResultFormat format, const Print& print);

/// Of the scans that a statement has started in the driver.
struct Progress {
  std::size_t splits = 0;
  std::size_t splits_read = 0;
};

/// Runs `work`. Meanwhile another thread calls `watch` often, which returns true to cancel it.
void run_watched(const Session& session, const std::function<bool(const Progress&)>& watch,
                 const std::function<void()>& work);

}  // namespace faro::sql::detail

#pragma GCC visibility pop
