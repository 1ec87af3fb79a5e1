#pragma once

#include <string>
#include <string_view>

namespace faro::cli::compare {

/// Bytes a second, from a text such as "200MB/s" or "10 Gbit/s". Throws unless the unit clearly is
/// bits or bytes.
double parse_bandwidth(std::string_view text);

/// Such as "125 MB/s", in powers of 1000.
std::string format_bandwidth(double bytes_per_second);

/// Three digits of a positive number, or all of its whole part, with no exponent.
std::string format_number(double number);

}  // namespace faro::cli::compare
