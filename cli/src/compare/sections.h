#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compare/report.h"
#include "table.h"

namespace faro::cli::compare {

enum class Figure : std::uint8_t { none, ratio_against_speed, time_against_bandwidth };

/// A part of the report for people, in the order of showing. All of it is plain text.
struct Section {
  std::string title;
  std::vector<std::string> sentences;
  Figure figure = Figure::none;  ///< For the page alone.
  std::vector<Row> table;        ///< The first row is the heading.
  std::vector<std::string> notes;
  std::vector<std::string> conf_lines;
};

/// The advice comes last.
std::vector<Section> sections_of(const Report& report);
void print_sections(const std::vector<Section>& sections);

}  // namespace faro::cli::compare
