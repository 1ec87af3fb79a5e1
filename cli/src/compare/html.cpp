#include <fmt/core.h>

#include "compare/chart.h"
#include "compare/plots.h"
#include "compare/report.h"
#include "compare/sections.h"
#include "faro/base/text.h"

namespace faro::cli::compare {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>faro compare</title>
<style>
body { max-width: 980px; margin: 2em auto; padding: 0 1em; font: 15px/1.5 system-ui, sans-serif;
       color: #222; background: #fff; }
h2 { margin: 1.5em 0 0.5em; border-bottom: 1px solid #ccc; font-size: 1.2em; }
h2, p { overflow-wrap: anywhere; }
p { margin: 0.2em 0; }
figure { margin: 1em 0; }
figure > svg { max-width: 100%; font-size: 11px; }
figcaption { font-size: 13px; color: #555; }
figcaption b { margin-right: 1em; }
table { display: block; overflow-x: auto; margin: 1em 0; border-collapse: collapse;
        font-variant-numeric: tabular-nums; }
th, td { padding: 0.15em 1.5em 0.15em 0; border-bottom: 1px solid #e4e4e4; text-align: left;
         white-space: nowrap; }
th { font-size: 12px; }
pre { padding: 1em; background: #f4f4f4; overflow-x: auto; }
</style>
</head>
<body>
<h1>faro compare</h1>
)";

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape_html(text));
}

std::string paragraphs(const std::vector<std::string>& sentences) {
  std::string html;
  for (const std::string& sentence : sentences) html += element("p", sentence) + "\n";
  return html;
}

std::string table_of(const std::vector<Row>& rows) {
  std::string html = "<table>\n";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += element(&row == rows.data() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html(kHead);
  for (const Section& section : sections_of(report)) {
    html += element("h2", section.title) + "\n" + paragraphs(section.sentences);
    if (section.figure == Figure::ratio_against_speed) html += plot_ratio_against_speed(report);
    if (section.figure == Figure::time_against_bandwidth) {
      html += plot_time_against_bandwidth(report);
    }
    if (!section.table.empty()) html += table_of(section.table);
    html += paragraphs(section.notes);
    if (!section.conf_lines.empty()) html += element("pre", join(section.conf_lines, "\n")) + "\n";
  }
  return html + "</body>\n</html>\n";
}

}  // namespace faro::cli::compare
