#include "compare/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/bandwidth.h"
#include "compare/chart.h"

namespace faro::cli::compare {
namespace {

/// The choices that have figures, with a colour for each codec.
class Series {
 public:
  explicit Series(const Report& report) {
    for (const CodecResult& row : report.codecs.rows) {
      if (!row.fault.empty()) continue;
      rows_.push_back(&row);
      if (codecs_.empty() || codecs_.back() != row.choice.codec)
        codecs_.push_back(row.choice.codec);
    }
  }

  const std::vector<const CodecResult*>& rows() const { return rows_; }

  std::string_view colour(const std::string& codec) const {
    static constexpr std::array kColours{"#0072b2", "#b07800", "#666666", "#00875f",
                                         "#d0451b", "#8e4fb0", "#c2478a", "#1b9aaa"};
    const auto index =
        static_cast<std::size_t>(std::ranges::find(codecs_, codec) - codecs_.begin());
    return kColours.at(index % kColours.size());
  }

  std::string figure(const std::string& charts, std::string_view caption) const {
    std::string legend;
    for (const std::string& codec : codecs_) {
      legend +=
          fmt::format(R"(<b style="color:{}">&#9679; {}</b> )", colour(codec), escape_html(codec));
    }
    return fmt::format("<figure>\n{}<figcaption>{}<br>{}</figcaption>\n</figure>\n", charts, legend,
                       caption);
  }

 private:
  std::vector<const CodecResult*> rows_;
  std::vector<std::string> codecs_;
};

// Such as "zstd 3".
std::string short_label(const Choice& choice) {
  std::string label = choice.codec;
  for (const Choice::Assignment& setting : choice.settings) label += " " + setting.value;
  return label;
}

void widen(Axis& axis, double low, double high) {
  axis.low = std::min(axis.low, low);
  axis.high = std::max(axis.high, high);
}

std::string ratio_chart(const Series& series, Spread CodecResult::* speed, const char* direction) {
  Axis x{fmt::format("{} speed, MB/s", direction), HUGE_VAL};
  Axis y{"ratio", HUGE_VAL};
  for (const CodecResult* row : series.rows()) {
    widen(x, (row->*speed).low / 1.5e6, (row->*speed).high * 1.5e-6);
    widen(y, row->ratio / 1.1, row->ratio * 1.1);
  }
  y.logarithmic = y.high / y.low > 20;
  Chart chart(fmt::format("Ratio against {} speed", direction), 480, 380, x, y);
  const auto point = [&](const CodecResult* row, double Spread::* round) {
    return Chart::Point{row->*speed.*round / 1e6, row->ratio};
  };
  for (const CodecResult* row : series.rows()) {
    const std::string_view colour = series.colour(row->choice.codec);
    chart.line({point(row, &Spread::low), point(row, &Spread::high)}, {colour, 1.5});
    chart.dot(point(row, &Spread::median), colour,
              fmt::format("{}: ratio {}, {}", row->choice.label(), format_number(row->ratio),
                          format_bandwidth((row->*speed).median)));
  }
  for (const CodecResult* row : series.rows()) {
    chart.label(point(row, &Spread::median), short_label(row->choice),
                series.colour(row->choice.codec));
  }
  return chart.svg();
}

std::vector<Chart::Point> curve(const CodecResult& row, std::size_t cores, double from, double to) {
  constexpr int kSteps = 60;
  std::vector<Chart::Point> points;
  for (int i = 0; i <= kSteps; ++i) {
    const double bandwidth = from * std::pow(to / from, static_cast<double>(i) / kSteps);
    points.push_back({bandwidth, seconds_per_gb(row, {bandwidth, cores})});
  }
  return points;
}

}  // namespace

std::string plot_ratio_against_speed(const Report& report) {
  const Series series(report);
  return series.figure(ratio_chart(series, &CodecResult::compress, "compression") +
                           ratio_chart(series, &CodecResult::decompress, "decompression"),
                       "Ratio against speed. Up and to the right is better. A bar goes from the "
                       "slowest round to the fastest.");
}

std::string plot_time_against_bandwidth(const Report& report) {
  const Series series(report);
  const Advice& advice = report.advice;
  const auto [chosen, cores] = advice.link;
  Axis x{"bandwidth", 1e6, 1e10, true, format_bandwidth};
  widen(x, chosen / 3, 3 * std::max(chosen, advice.ranges.back().from));
  Axis y{"total time for a raw GB, s", HUGE_VAL};
  for (const CodecResult* row : series.rows()) {
    widen(y, seconds_per_gb(*row, {x.high, cores}) / 1.5, seconds_per_gb(*row, {x.low, cores}));
  }
  Chart chart("Total time against bandwidth", 960, 440, x, y);
  for (const CodecResult* row : series.rows()) {
    chart.line(curve(*row, cores, x.low, x.high), {series.colour(row->choice.codec), 0.7},
               row->choice.label());
  }
  chart.line({{chosen, y.low}, {chosen, y.high}}, {"#222", 1, true});
  chart.label({chosen, y.high}, format_bandwidth(chosen), "#222");
  for (const Range& range : advice.ranges) {
    const double from = std::max(range.from, x.low);
    const double to = std::min(range.to, x.high);
    if (from >= to) continue;
    const Choice& choice = range.winner->choice;
    const std::vector<Chart::Point> points = curve(*range.winner, cores, from, to);
    chart.line(points, {series.colour(choice.codec), 4}, choice.label());
    if (from > x.low) {
      chart.dot(points.front(), "#222", choice.label() + " from " + format_bandwidth(from));
    }
    // Below the winner there are no lines.
    const Chart::Point middle = points[points.size() / 2];
    chart.label(middle, short_label(choice), series.colour(choice.codec), Chart::Side::below);
  }
  return series.figure(chart.svg(),
                       "Total time against bandwidth. Lower is better. The thick line is the least "
                       "time, and at each dot the winner changes.");
}

}  // namespace faro::cli::compare
