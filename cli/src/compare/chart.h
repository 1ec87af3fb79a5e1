#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace faro::cli::compare {

/// Text that stays text in an element or a quoted attribute of HTML.
std::string escape_html(std::string_view text);

struct Axis {
  std::string title;
  double low = 0;
  double high = 0;
  bool logarithmic = true;
  std::string (*tick_text)(double) = nullptr;  ///< By default, the number.
};

/// One inline SVG with two axes. It takes plain texts, and points in the units of the axes.
class Chart {
 public:
  struct Point {
    double x;
    double y;
  };
  enum class Side : std::uint8_t { any, below };
  struct Stroke {
    std::string_view colour;
    double width = 1;
    bool dashed = false;
  };

  Chart(std::string_view description, double width, double height, Axis x, Axis y);

  /// What lies outside the axes is cut off. A tip shows under the pointer.
  void line(const std::vector<Point>& points, const Stroke& stroke, std::string_view tip = {});
  void dot(Point point, std::string_view colour, std::string_view tip);
  /// Puts it near the point, clear of all dots and labels so far, or leaves it out.
  void label(Point point, std::string_view text, std::string_view colour, Side side = Side::any);

  std::string svg() const;

 private:
  /// In pixels of the area between the axes.
  struct Box {
    double left, top, right, bottom;
  };

  Point pixel(Point point) const;
  bool is_free(const Box& box) const;
  void draw_axes();

  double width_;  // These two are of the area between the axes.
  double height_;
  Axis x_;
  Axis y_;
  std::string frame_;
  std::string content_;
  std::vector<Box> taken_;
};

}  // namespace faro::cli::compare
