#include "plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/base/error.h"

namespace faro::packed {
namespace {

void add(Layout& layout, Step step, std::size_t min_size, bool fixed) {
  layout.min_size += min_size;
  layout.fixed = layout.fixed && fixed;
  layout.plain = layout.plain && (step.action == Action::copy || step.action == Action::choice);
  if (step.action == Action::run) ++layout.runs;
  if (step.action == Action::copy && !layout.steps.empty()) {
    Step& last = layout.steps.back();
    if (last.action == Action::copy && last.offset + last.size == step.offset) {
      last.size += step.size;
      return;
    }
  }
  layout.steps.push_back(std::move(step));
}

Step choice_of(const faro_type& type, std::size_t offset) {
  Step choice{Action::choice, offset, type.size, &type};
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * type.size);
  for (std::size_t i = 0; i < type.field_count; ++i) {
    choice.values.push_back(static_cast<std::uint64_t>(type.fields[i]->value) & mask);
  }
  std::sort(choice.values.begin(), choice.values.end());
  return choice;
}

}  // namespace

Plan::Plan(const faro_plan_request& request) {
  const Layout& item = item_of(*request.type);
  // Elements come last, since they may contain the type that holds them. This adds layouts.
  for (std::size_t i = 0; i < layouts_.size(); ++i) link_sequences(layouts_[i]);

  record_ = item;
  if (!trace(record_)) {
    record_.steps.insert(record_.steps.begin(), Step{Action::open_frame});
    record_.steps.push_back(Step{Action::close_frame});
    outline_ = {{Segment{.width = 1}}};
  }
  loops_ = find_loops(record_);
}

const Layout& Plan::layout_of(const faro_type& type, std::size_t depth) {
  if (const auto known = known_.find(&type); known != known_.end()) return *known->second;
  Layout layout{.stride = type.size};
  add_steps(layout, type, 0, depth);
  return *(known_[&type] = &layouts_.emplace_back(std::move(layout)));
}

/// The layout of a record or of a sequence's element, which takes at least one byte.
const Layout& Plan::item_of(const faro_type& type) {
  const Layout& layout = layout_of(type, 0);
  if (layout.min_size > 0) return layout;
  Layout& filled = layouts_.emplace_back(layout);
  add(filled, {Action::filler}, 1, true);
  return filled;
}

void Plan::add_steps(Layout& layout, const faro_type& type, std::size_t offset, std::size_t depth) {
  if (depth > kMaxDepth) {
    throw Error(ErrorCode::unsupported, "a type contains itself, and not in a list or an optional");
  }
  switch (type.kind) {
    case FARO_KIND_NULL: return;
    case FARO_KIND_BOOL:
    case FARO_KIND_ENUM: return add(layout, choice_of(type, offset), type.size, true);
    case FARO_KIND_STRING:
    case FARO_KIND_BYTES: return add(layout, {Action::run, offset, 1, &type}, 1, false);
    case FARO_KIND_DYNAMIC: return add(layout, {Action::dynamic, offset, 1, &type}, 1, false);
    case FARO_KIND_OPTIONAL:
    case FARO_KIND_LIST: return add(layout, {Action::sequence, offset, 0, &type}, 1, false);
    case FARO_KIND_TUPLE:
    case FARO_KIND_RECORD:
      for (std::size_t i = 0; i < type.field_count; ++i) {
        add_steps(layout, *type.fields[i]->type, offset + type.fields[i]->offset, depth + 1);
      }
      return;
    case FARO_KIND_ARRAY:
    case FARO_KIND_MAP:
    case FARO_KIND_STAND_IN: return add_nested(layout, type, offset, depth);
    default:
      if (type.kind < FARO_KIND_I8 || type.kind > FARO_KIND_CHAR16) {
        throw Error(ErrorCode::unsupported, fmt::format("it knows no type of kind {}", type.kind));
      }
      return add(layout, {Action::copy, offset, type.size}, type.size, true);
  }
}

void Plan::add_nested(Layout& layout, const faro_type& type, std::size_t offset,
                      std::size_t depth) {
  const bool array = type.kind == FARO_KIND_ARRAY;
  if (array && type.length == 0) return;
  const Layout& element = layout_of(*type.element, depth + 1);
  const std::size_t size = element.min_size * (array ? type.length : 1);
  if (array && element.dense()) {
    add(layout, {Action::copy, offset, size}, size, true);
  } else {
    add(layout, {array ? Action::array : Action::stand_in, offset, 0, &type, &element}, size,
        element.fixed);
  }
}

void Plan::link_sequences(Layout& layout) {
  for (Step& step : layout.steps) {
    if (step.action != Action::sequence) continue;
    step.element = &item_of(*step.type->element);
    if (step.element->dense()) {
      step.action = Action::run;
      step.size = step.element->stride;
      ++layout.runs;
    }
  }
}

/// Adds to the outline, or returns false if a container has elements of variable size.
bool Plan::trace(const Layout& layout) {
  if (layout.fixed) {
    outline_.after += layout.min_size;
    return true;
  }
  for (const Step& step : layout.steps) {
    if (step.action == Action::stand_in) {
      if (!trace(*step.element)) return false;
    } else if (step.element != nullptr && !step.element->fixed) {
      return false;
    } else if (step.action == Action::array) {
      outline_.after += step.element->min_size * step.type->length;
    } else if (step.action == Action::copy || step.action == Action::choice) {
      outline_.after += step.size;
    } else {
      outline_.segments.push_back({std::exchange(outline_.after, 0),
                                   step.element != nullptr ? step.element->min_size : 1,
                                   step.type->kind == FARO_KIND_OPTIONAL});
    }
  }
  return true;
}

}  // namespace faro::packed
