#include "pairs.h"

#include <cstring>

#include "runs.h"

namespace faro::packed {
namespace {

// Each kind of field keeps its numbers by value, so that they stay in registers across the stores.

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

  /// Returns the room that `put` needs for all.
  std::size_t view(const std::uint8_t* records, std::size_t stride, std::size_t count) const {
    step_->type->view(step_->type, records + step_->offset, stride, count, column_);
    std::size_t items = 0;
    for (std::size_t i = 0; i < count; ++i) items += column_[i].size;
    return items * Width + count * kMaxLengthSize;
  }
  std::uint8_t* put(std::uint8_t* out, const std::uint8_t*, std::size_t row) const {
    return put_run(out, column_[row], Width);
  }

  bool get(const std::uint8_t*& in, const std::uint8_t* end, std::uint8_t*, std::size_t row) const {
    if (in == end) return false;
    std::size_t length = *in++;
    if (length >= 0x80) [[unlikely]] {
      if (in == end || *in == 0 || *in >= 0x80) return false;
      length = (length & 0x7f) | std::size_t{*in++} << 7;
    }
    if (length * Width > static_cast<std::size_t>(end - in)) return false;
    column_[row] = {const_cast<std::uint8_t*>(in), length};
    in += length * Width;
    return true;
  }
  void store(std::uint8_t* records, std::size_t stride, std::size_t count) const {
    store_runs(*step_, records, stride, count, column_);
  }

 private:
  const Step* step_;
  faro_span* column_;
};

template <class First, class Second>
void encode(const Layout& layout, const std::uint8_t* records, std::size_t count, kit::Output out,
            std::size_t* ends) {
  faro_span columns[2][kChunk];
  std::size_t unwanted_ends[kChunk];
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
kit::Progress decode(const Layout& layout, ByteView input, std::uint8_t* records,
                     std::size_t capacity) {
  faro_span columns[2][kChunk];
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
const PairLoops* match(const Layout& layout) {
  static constexpr PairLoops kLoops{encode<First, Second>, decode<First, Second>};
  const Step* second = layout.steps.size() == 2 ? &layout.steps[1] : nullptr;
  return First::fits(layout.steps.data()) && Second::fits(second) ? &kLoops : nullptr;
}

}  // namespace

const PairLoops* find_pair_loops(const Layout& layout) {
  if (layout.steps.size() > 2) return nullptr;
  for (const auto candidate :
       {match<Run<1>, Number<0>>, match<Run<1>, Number<4>>, match<Run<1>, Number<8>>,
        match<Run<1>, Run<1>>, match<Number<4>, Run<1>>, match<Number<8>, Run<1>>,
        match<Number<8>, Run<8>>}) {
    if (const PairLoops* loops = candidate(layout)) return loops;
  }
  return nullptr;
}

}  // namespace faro::packed
