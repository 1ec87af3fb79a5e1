#include "compare/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace faro::cli::compare {
namespace {

constexpr double kLeft = 64;
constexpr double kRight = 28;
constexpr double kTop = 10;
constexpr double kBottom = 46;
constexpr double kDotRadius = 4;
constexpr double kLetterWidth = 6.6;
constexpr double kLineHeight = 13;

double share_of(const Axis& axis, double value) {
  if (axis.logarithmic) return std::log(value / axis.low) / std::log(axis.high / axis.low);
  return (value - axis.low) / (axis.high - axis.low);
}

// Round values: 1, 2 and 5 times the powers of ten, or the multiples of one of those.
std::vector<double> ticks_of(const Axis& axis) {
  std::vector<double> ticks;
  if (axis.logarithmic) {
    const bool wide = axis.high / axis.low > 500;
    for (auto power = static_cast<int>(std::floor(std::log10(axis.low)));
         power <= std::log10(axis.high); ++power) {
      for (const double digit : {1, 2, 5}) {
        const double tick = digit * std::pow(10, power);
        if (tick >= axis.low && tick <= axis.high && (!wide || digit == 1)) ticks.push_back(tick);
      }
    }
    return ticks;
  }
  const double span = axis.high - axis.low;
  double step = std::pow(10, std::floor(std::log10(span)));
  step /= span / step < 2 ? 5 : span / step < 4 ? 2 : 1;
  for (auto i = static_cast<int>(std::ceil(axis.low / step)); i * step <= axis.high; ++i) {
    ticks.push_back(i * step);
  }
  return ticks;
}

std::string tick_text(const Axis& axis, double tick) {
  return escape_html(axis.tick_text != nullptr ? axis.tick_text(tick) : fmt::format("{:g}", tick));
}

std::string tip_of(std::string_view tip) {
  return tip.empty() ? "" : "<title>" + escape_html(tip) + "</title>";
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

Chart::Chart(std::string_view description, double width, double height, Axis x, Axis y)
    : width_(width - kLeft - kRight),
      height_(height - kTop - kBottom),
      x_(std::move(x)),
      y_(std::move(y)),
      frame_(fmt::format(R"(<svg viewBox="{} {} {} {}" width="{}" role="img" aria-label="{}">)",
                         -kLeft, -kTop, width, height, width, escape_html(description))) {
  draw_axes();
}

void Chart::draw_axes() {
  for (const double tick : ticks_of(x_)) {
    frame_ += fmt::format(R"(<path d="M{0:.1f} 0V{1}" stroke="#e4e4e4"/>)"
                          R"(<text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                          width_ * share_of(x_, tick), height_, height_ + 16, tick_text(x_, tick));
  }
  for (const double tick : ticks_of(y_)) {
    frame_ += fmt::format(R"(<path d="M0 {0:.1f}H{1}" stroke="#e4e4e4"/>)"
                          R"(<text x="-6" y="{0:.1f}" dy="4" text-anchor="end">{2}</text>)",
                          height_ * (1 - share_of(y_, tick)), width_, tick_text(y_, tick));
  }
  frame_ += fmt::format(
      R"svg(<rect width="{}" height="{}" fill="none" stroke="#888"/>)svg"
      R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text>)svg"
      R"svg(<text transform="rotate(-90)" x="{}" y="-50" text-anchor="middle">{}</text>)svg",
      width_, height_, width_ / 2, height_ + 38, escape_html(x_.title), -height_ / 2,
      escape_html(y_.title));
}

Chart::Point Chart::pixel(Point point) const {
  return {width_ * share_of(x_, point.x), height_ * (1 - share_of(y_, point.y))};
}

void Chart::line(const std::vector<Point>& points, const Stroke& stroke, std::string_view tip) {
  content_ += "<polyline points=\"";
  for (const Point& point : points) {
    content_ += fmt::format("{:.1f},{:.1f} ", pixel(point).x, pixel(point).y);
  }
  content_ += fmt::format(R"(" fill="none" stroke="{}" stroke-width="{}"{}>{}</polyline>)"
                          "\n",
                          stroke.colour, stroke.width,
                          stroke.dashed ? R"( stroke-dasharray="4 3")" : "", tip_of(tip));
}

void Chart::dot(Point point, std::string_view colour, std::string_view tip) {
  const auto [x, y] = pixel(point);
  content_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}">{}</circle>)"
                          "\n",
                          x, y, kDotRadius, colour, tip_of(tip));
  taken_.push_back({x - kDotRadius, y - kDotRadius, x + kDotRadius, y + kDotRadius});
}

bool Chart::is_free(const Box& box) const {
  return box.left >= 0 && box.top >= 0 && box.right <= width_ && box.bottom <= height_ &&
         std::ranges::none_of(taken_, [&](const Box& other) {
           return box.left < other.right && other.left < box.right && box.top < other.bottom &&
                  other.top < box.bottom;
         });
}

void Chart::label(Point point, std::string_view text, std::string_view colour, Side side) {
  constexpr int kDirections = 12;
  constexpr int kRings = 7;
  const auto [x, y] = pixel(point);
  const double half_width = kLetterWidth * static_cast<double>(text.size()) / 2;
  for (int i = 0; i < kDirections * kRings; ++i) {
    const int ring = i / kDirections;
    const double distance = 2 * kDotRadius + ring * kLineHeight;
    const double angle = 2 * std::numbers::pi * (i - 1) / kDirections;
    const Point near{x + distance * std::cos(angle), y + distance * std::sin(angle)};
    const Point centre{near.x + half_width * std::clamp(3 * std::cos(angle), -1.0, 1.0),
                       near.y + kLineHeight / 2 * std::sin(angle)};
    const Box box{centre.x - half_width, centre.y - kLineHeight / 2, centre.x + half_width,
                  centre.y + kLineHeight / 2};
    if (!is_free(box) || (side == Side::below && (near.x >= x - 1 || near.y <= y + 1))) continue;
    taken_.push_back(box);
    content_ +=
        fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="0.5"/>)"
                    R"(<text x="{:.1f}" y="{:.1f}" dy="4" text-anchor="middle" fill="{}">{}</text>)"
                    "\n",
                    x, y, near.x, near.y, colour, centre.x, centre.y, colour, escape_html(text));
    return;
  }
}

// An inner svg element cuts off what lies outside it.
std::string Chart::svg() const {
  return fmt::format("{}\n<svg width=\"{}\" height=\"{}\">\n{}</svg></svg>\n", frame_, width_,
                     height_, content_);
}

}  // namespace faro::cli::compare
