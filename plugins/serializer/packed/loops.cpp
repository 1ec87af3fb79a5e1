#include "loops.h"

#include <algorithm>
#include <cstring>

#include "runs.h"

namespace faro::packed {
namespace {

/// For the spans of a record's runs, which lie on the stack.
constexpr std::size_t kMaxRuns = 16;

/// Returns the room that `put_run` needs for the runs of all records.
std::size_t view_runs(const Step& run, const std::uint8_t* records, std::size_t stride,
                      std::size_t count, faro_span* column) {
  run.type->view(run.type, records + run.offset, stride, count, column);
  std::size_t items = 0;
  for (std::size_t i = 0; i < count; ++i) items += column[i].size;
  return items * run.size + count * kMaxLengthSize;
}

[[gnu::always_inline]] inline bool get_run(const std::uint8_t*& in, const std::uint8_t* end,
                                           std::size_t width, faro_span& run) {
  if (in == end) return false;
  std::size_t length = *in++;
  if (length >= 0x80) [[unlikely]] {
    if (in == end || *in == 0 || *in >= 0x80) return false;
    length = (length & 0x7f) | std::size_t{*in++} << 7;
  }
  if (length * width > static_cast<std::size_t>(end - in)) return false;
  run = {const_cast<std::uint8_t*>(in), length};
  in += length * width;
  return true;
}

void encode_flat(const Layout& layout, const std::uint8_t* records, std::size_t count,
                 kit::Output out, std::size_t* ends) {
  faro_span columns[kMaxRuns][kBatch];
  const std::span<const Step> steps = layout.steps;
  const std::size_t stride = layout.stride;
  std::size_t room = count * layout.min_size;
  std::size_t run = 0;
  for (const Step& step : steps) {
    if (step.action == Action::run) room += view_runs(step, records, stride, count, columns[run++]);
  }

  std::uint8_t* const start = out.room(room);
  const std::uint8_t* const base = out.data();
  std::uint8_t* at = start;
  for (std::size_t row = 0; row < count; ++row, records += stride) {
    run = 0;
    for (const Step& step : steps) {
      const std::size_t size = step.size;
      if (step.action == Action::run) {
        at = put_run(at, columns[run++][row], size);
        continue;
      }
      if (step.action == Action::choice) check_choice(step, records + step.offset);
      copy_bytes(at, records + step.offset, size);
      at += size;
    }
    if (ends != nullptr) ends[row] = static_cast<std::size_t>(at - base);
  }
  out.commit(static_cast<std::size_t>(at - start));
}

/// Returns the record's end, or null. Its runs go to `runs`, kBatch apart.
inline const std::uint8_t* get_flat(std::span<const Step> steps, const std::uint8_t* in,
                                    const std::uint8_t* end, std::uint8_t* record,
                                    faro_span* runs) {
  std::size_t run = 0;
  for (const Step& step : steps) {
    const std::size_t size = step.size;
    if (step.action == Action::run) {
      faro_span& items = runs[kBatch * run++];
      if (!get_run(in, end, size, items)) return nullptr;
      if (step.type->kind == FARO_KIND_OPTIONAL && items.size > 1) return nullptr;
      continue;
    }
    if (size > static_cast<std::size_t>(end - in)) return nullptr;
    if (step.action == Action::choice && !is_valid(step, in)) return nullptr;
    copy_bytes(record + step.offset, in, size);
    in += size;
  }
  return in;
}

kit::Progress decode_flat(const Layout& layout, ByteView input, std::uint8_t* records,
                          std::size_t capacity) {
  faro_span columns[kMaxRuns * kBatch];
  const std::span<const Step> steps = layout.steps;
  const std::uint8_t* done = input.data();
  std::size_t row = 0;
  for (; row < capacity; ++row) {
    const std::uint8_t* const next = get_flat(steps, done, input.data() + input.size(),
                                              records + row * layout.stride, columns + row);
    if (next == nullptr) break;
    done = next;
  }
  std::size_t run = 0;
  for (const Step& step : steps) {
    if (step.action != Action::run) continue;
    store_runs(step, records, layout.stride, row, columns + kBatch * run++);
  }
  return {static_cast<std::size_t>(done - input.data()), row};
}

// A pair's loops are compiled for its two halves. Each half keeps its numbers by value, so that
// they stay in registers across the stores.

/// `Size` bytes that are copied. With none, it is the missing half of a pair.
template <std::size_t Size>
class Number {
 public:
  static bool fits(const Step* step) {
    if (step == nullptr) return Size == 0;
    return step->action == Action::copy && step->size == Size;
  }

  Number(const Step& step, faro_span*) : offset_(step.offset) {}

  std::size_t view(const std::uint8_t*, std::size_t, std::size_t count) const {
    return count * Size;
  }
  std::uint8_t* put(std::uint8_t* out, const std::uint8_t* record, std::size_t) const {
    std::memcpy(out, record + offset_, Size);
    return out + Size;
  }

  bool get(const std::uint8_t*& in, const std::uint8_t* end, std::uint8_t* record,
           std::size_t) const {
    if (end - in < std::ptrdiff_t{Size}) return false;
    std::memcpy(record + offset_, in, Size);
    in += Size;
    return true;
  }
  void store(std::uint8_t*, std::size_t, std::size_t) const {}

 private:
  std::size_t offset_;
};

/// A run of items of `Width` bytes.
template <std::size_t Width>
class Run {
 public:
  static bool fits(const Step* step) {
    return step != nullptr && step->action == Action::run && step->size == Width &&
           step->type->kind != FARO_KIND_OPTIONAL;
  }

  Run(const Step& step, faro_span* column) : step_(&step), column_(column) {}

  std::size_t view(const std::uint8_t* records, std::size_t stride, std::size_t count) const {
    return view_runs(*step_, records, stride, count, column_);
  }
  std::uint8_t* put(std::uint8_t* out, const std::uint8_t*, std::size_t row) const {
    return put_run(out, column_[row], Width);
  }

  bool get(const std::uint8_t*& in, const std::uint8_t* end, std::uint8_t*, std::size_t row) const {
    return get_run(in, end, Width, column_[row]);
  }
  void store(std::uint8_t* records, std::size_t stride, std::size_t count) const {
    store_runs(*step_, records, stride, count, column_);
  }

 private:
  const Step* step_;
  faro_span* column_;
};

template <class First, class Second>
void encode_pair(const Layout& layout, const std::uint8_t* records, std::size_t count,
                 kit::Output out, std::size_t* ends) {
  faro_span columns[2][kBatch];
  std::size_t unwanted_ends[kBatch];
  if (ends == nullptr) ends = unwanted_ends;
  const First first(layout.steps.front(), columns[0]);
  const Second second(layout.steps.back(), columns[1]);
  const std::size_t stride = layout.stride;

  std::uint8_t* const start =
      out.room(first.view(records, stride, count) + second.view(records, stride, count));
  const std::uint8_t* const base = out.data();
  std::uint8_t* at = start;
  for (std::size_t row = 0; row < count; ++row, records += stride) {
    at = second.put(first.put(at, records, row), records, row);
    ends[row] = static_cast<std::size_t>(at - base);
  }
  out.commit(static_cast<std::size_t>(at - start));
}

template <class First, class Second>
kit::Progress decode_pair(const Layout& layout, ByteView input, std::uint8_t* records,
                          std::size_t capacity) {
  faro_span columns[2][kBatch];
  const First first(layout.steps.front(), columns[0]);
  const Second second(layout.steps.back(), columns[1]);
  const std::size_t stride = layout.stride;

  const std::uint8_t* const end = input.data() + input.size();
  const std::uint8_t* done = input.data();
  std::size_t row = 0;
  for (std::uint8_t* record = records; row < capacity; ++row, record += stride) {
    const std::uint8_t* in = done;
    if (!first.get(in, end, record, row) || !second.get(in, end, record, row)) break;
    done = in;
  }
  first.store(records, stride, row);
  second.store(records, stride, row);
  return {static_cast<std::size_t>(done - input.data()), row};
}

template <class First, class Second>
const Loops* match(const Layout& layout) {
  static constexpr Loops kLoops{encode_pair<First, Second>, decode_pair<First, Second>};
  if (layout.steps.size() > 2) return nullptr;
  const Step* second = layout.steps.size() == 2 ? &layout.steps[1] : nullptr;
  return First::fits(layout.steps.data()) && Second::fits(second) ? &kLoops : nullptr;
}

}  // namespace

const Loops* find_loops(const Layout& layout) {
  for (const auto pair : {match<Run<1>, Number<0>>, match<Run<1>, Number<4>>,
                          match<Run<1>, Number<8>>, match<Run<1>, Run<1>>, match<Number<4>, Run<1>>,
                          match<Number<8>, Run<1>>, match<Number<8>, Run<8>>}) {
    if (const Loops* loops = pair(layout)) return loops;
  }
  static constexpr Loops kFlat{encode_flat, decode_flat};
  const bool flat = std::ranges::all_of(layout.steps, [](const Step& step) {
    return step.action == Action::copy || step.action == Action::choice ||
           step.action == Action::run;
  });
  return flat && layout.runs > 0 && layout.runs <= kMaxRuns ? &kFlat : nullptr;
}

}  // namespace faro::packed
