#pragma once

#include <cstddef>
#include <deque>
#include <unordered_map>
#include <vector>

#include "faro/abi/serializer.h"
#include "layout.h"
#include "loops.h"

namespace faro::packed {

/// A part of a record: `before` bytes, a length, and as many items of `width` bytes.
struct Segment {
  std::size_t before = 0;
  std::size_t width = 0;
  bool optional = false;
};

/// What it takes to find a record's end without decoding it.
struct Outline {
  std::vector<Segment> segments;
  std::size_t after = 0;
};

class Plan {
 public:
  explicit Plan(const faro_plan_request& request);

  const Layout& record() const { return record_; }
  const Outline& outline() const { return outline_; }
  /// The loops made for this shape of record, or null.
  const Loops* loops() const { return loops_; }

 private:
  const Layout& layout_of(const faro_type& type, std::size_t depth);
  const Layout& item_of(const faro_type& type);
  void add_steps(Layout& layout, const faro_type& type, std::size_t offset, std::size_t depth);
  void add_nested(Layout& layout, const faro_type& type, std::size_t offset, std::size_t depth);
  void link_sequences(Layout& layout);
  bool trace(const Layout& layout);

  std::deque<Layout> layouts_;
  std::unordered_map<const faro_type*, const Layout*> known_;
  Layout record_;
  Outline outline_;
  const Loops* loops_ = nullptr;
};

}  // namespace faro::packed
