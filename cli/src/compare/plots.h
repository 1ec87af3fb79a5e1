#pragma once

#include <string>

#include "compare/report.h"

/// Each is the HTML of one figure with its caption.
namespace faro::cli::compare {

std::string plot_ratio_against_speed(const Report& report);
std::string plot_time_against_bandwidth(const Report& report);

}  // namespace faro::cli::compare
