#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace faro {

/// Letter case and white space here are those of ASCII.
std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string> split_list(std::string_view text, char separator = ',');
std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

bool is_utf8(std::string_view text);
/// The number of bytes before the first one that is not part of a UTF-8 character.
std::size_t utf8_prefix(std::string_view text);

/// Somebody else's text for a message: in quotes, cut after `limit` bytes, and with control
/// characters and bytes that are not UTF-8 escaped.
std::string quote(std::string_view text, std::size_t limit = 200);
/// A name or a path for a message: as it is, unless it is empty or `quote` would escape something.
std::string quote_if_needed(std::string_view text);
/// Such as "512 B" or "1.5 MiB".
std::string format_size(std::uint64_t bytes);

}  // namespace faro

#pragma GCC visibility pop
