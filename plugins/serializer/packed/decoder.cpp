#include "decoder.h"

#include <fmt/core.h>

#include <algorithm>

#include "runs.h"

namespace faro::packed {
namespace {

[[noreturn, gnu::cold]] void refuse(const char* format, std::size_t number) {
  throw Error(ErrorCode::bad_data, fmt::format(fmt::runtime(format), number));
}

/// A length, or the flag of an optional.
inline Length get_count(const std::uint8_t* in, std::size_t available, bool optional) {
  if (available == 0) return {};
  if (optional && *in > 1) refuse("an optional's flag is {}, and must be 0 or 1", *in);
  return *in < 0x80 ? Length{*in, 1} : get_length(in, available);
}

inline bool fit(std::size_t count, std::size_t width, std::size_t available) {
  std::size_t size = 0;
  return !__builtin_mul_overflow(count, width, &size) && size <= available;
}

}  // namespace

void Decoder::decode(ByteView input, void* records, std::size_t capacity, kit::Progress& progress) {
  try {
    while (progress.produced < capacity) {
      const kit::Progress batch = decode_batch(
          input.subspan(progress.consumed),
          static_cast<std::uint8_t*>(records) + progress.produced * plan_->record().stride,
          std::min(capacity - progress.produced, kBatch));
      if (batch.produced == 0) return;
      progress.consumed += batch.consumed;
      progress.produced += batch.produced;
    }
  } catch (...) {
    progress.consumed = static_cast<std::size_t>(at_ - input.data());
    throw;
  }
}

kit::Progress Decoder::decode_batch(ByteView input, std::uint8_t* records, std::size_t capacity) {
  const Layout& layout = plan_->record();
  at_ = input.data();
  if (plan_->loops() != nullptr) {
    const kit::Progress quick = plan_->loops()->decode(layout, input, records, capacity);
    if (quick.produced > 0) return quick;
    capacity = 1;
  }
  const kit::Progress whole = find_records(input, capacity);
  at_ = input.data();
  // A frame sets this for itself.
  spare_ = whole.consumed - std::min(whole.consumed, whole.produced * layout.min_size);
  read(layout, records, whole.produced);
  return whole;
}

kit::Progress Decoder::find_records(ByteView input, std::size_t capacity) {
  const Layout& layout = plan_->record();
  if (layout.fixed) {
    const std::size_t count = std::min(capacity, input.size() / layout.min_size);
    return {count * layout.min_size, count};
  }
  kit::Progress whole;
  for (; whole.produced < capacity; ++whole.produced) {
    const std::size_t size = record_size(input.subspan(whole.consumed));
    if (size == 0) break;
    whole.consumed += size;
  }
  return whole;
}

/// 0 if the record is incomplete.
inline std::size_t Decoder::record_size(ByteView input) {
  const Outline& outline = plan_->outline();
  std::size_t size = 0;
  for (const Segment& segment : outline.segments) {
    size += segment.before;
    if (size >= input.size()) return 0;
    at_ = input.data() + size;
    const Length length = get_count(at_, input.size() - size, segment.optional);
    size += length.size;
    if (length.size == 0 || !fit(length.value, segment.width, input.size() - size)) return 0;
    size += length.value * segment.width;
  }
  size += outline.after;
  return size <= input.size() ? size : 0;
}

void Decoder::read(const Layout& layout, std::uint8_t* objects, std::size_t count) {
  while (count > 0) {
    const std::size_t batch = std::min(count, kBatch);
    if (layout.plain) {
      read_plain(layout, objects, batch);
    } else {
      read_rows(layout, objects, batch);
    }
    count -= batch;
    objects += batch * layout.stride;
  }
}

void Decoder::read_plain(const Layout& layout, std::uint8_t* objects, std::size_t count) {
  const std::size_t size = layout.min_size;
  const std::uint8_t* const start = at_;
  const std::uint8_t* column = start;
  for (const Step& step : layout.steps) {
    for (std::size_t row = 0; step.action == Action::choice && row < count; ++row) {
      at_ = column + row * size;
      check_choice(step, at_);
    }
    copy_column(objects + step.offset, layout.stride, column, size, step.size, count);
    column += step.size;
  }
  at_ = start + count * size;
}

void Decoder::read_rows(const Layout& layout, std::uint8_t* objects, std::size_t count) {
  faro_span* const runs = columns_.push(layout.runs * count);
  std::uint8_t* object = objects;
  for (std::size_t row = 0; row < count; ++row, object += layout.stride) {
    std::size_t run = row;
    for (const Step& step : layout.steps) {
      if (step.action == Action::copy) {
        const std::uint8_t* const bytes = at_;
        at_ += step.size;
        copy_bytes(object + step.offset, bytes, step.size);
      } else if (step.action == Action::run) {
        runs[run] = read_run(step);
        run += count;
      } else {
        read_step(step, object + step.offset);
      }
    }
  }
  std::size_t column = 0;
  for (const Step& step : layout.steps) {
    if (step.action != Action::run) continue;
    store_runs(step, objects, layout.stride, count, runs + column);
    column += count;
  }
  columns_.pop();
}

void Decoder::read_step(const Step& step, std::uint8_t* part) {
  switch (step.action) {
    case Action::choice:
      check_choice(step, at_);
      copy_bytes(part, at_, step.size);
      at_ += step.size;
      return;
    case Action::dynamic: {
      const faro_span bytes = read_run(step);
      at_ -= bytes.size;
      kit::call(step.type->assign, step.type, part, step.type->size, std::size_t{1}, &bytes);
      at_ += bytes.size;
      return;
    }
    case Action::sequence: {
      faro_span elements{nullptr, read_length(step, step.element->min_size)};
      kit::call(step.type->resize, step.type, part, step.type->size, std::size_t{1}, &elements);
      return read_elements(*step.element, elements.data, elements.size);
    }
    case Action::array: return read_elements(*step.element, part, step.type->length);
    case Action::stand_in: {
      const kit::StandIn stand_in(stand_ins_, *step.type);
      read(*step.element, stand_in.get(), 1);
      return stand_in.give_to(part);
    }
    case Action::filler:
      if (*at_ != 0) refuse("the byte of an empty value is {}, and must be 0", *at_);
      ++at_;
      return;
    case Action::open_frame: return open_frame();
    case Action::close_frame:
      if (spare_ != 0) refuse("a record has {} bytes after its last field", spare_);
      return;
    case Action::copy:
    case Action::run: return;  // They are too common to cost a call, so read_rows does them.
  }
}

inline faro_span Decoder::read_run(const Step& step) {
  const std::size_t length = read_length(step, step.size);
  const faro_span run{const_cast<std::uint8_t*>(at_), length};
  at_ += length * step.size;
  return run;
}

/// Also sets aside `width` bytes for each item.
inline std::size_t Decoder::read_length(const Step& step, std::size_t width) {
  const Length length = get_count(at_, spare_ + 1, step.type->kind == FARO_KIND_OPTIONAL);
  if (length.size == 0) throw Error(ErrorCode::bad_data, "a record ends inside a length");
  spare_ -= length.size - 1;
  if (!fit(length.value, width, spare_)) {
    refuse("a length of {} is more than its record has room for", length.value);
  }
  spare_ -= length.value * width;
  at_ += length.size;
  return length.value;
}

void Decoder::read_elements(const Layout& element, void* elements, std::size_t count) {
  if (count == 0) return;
  const Nesting nesting(depth_, element);
  read(element, static_cast<std::uint8_t*>(elements), count);
}

void Decoder::open_frame() {
  const Length length = get_count(at_, kMaxLengthSize, false);  // record_size has read it before.
  const std::size_t min_size = plan_->record().min_size;
  if (length.value < min_size)
    refuse("a record of {} bytes is too short for its type", length.value);
  spare_ = length.value - min_size;
  at_ += length.size;
}

}  // namespace faro::packed
