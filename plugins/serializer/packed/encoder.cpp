#include "encoder.h"

#include <algorithm>
#include <cstring>

#include "runs.h"

namespace faro::packed {
namespace {

faro_span view_one(const Step& step, const std::uint8_t* part) {
  faro_span span{};
  step.type->view(step.type, part, step.type->size, 1, &span);
  return span;
}

}  // namespace

void Encoder::encode(const void* records, std::size_t count, kit::Output out, std::size_t* ends) {
  out_ = out;
  write(plan_->record(), static_cast<const std::uint8_t*>(records), count, ends);
}

void Encoder::write(const Layout& layout, const std::uint8_t* objects, std::size_t count,
                    std::size_t* ends) {
  const Loops* loops = &layout == &plan_->record() ? plan_->loops() : nullptr;
  while (count > 0) {
    const std::size_t batch = std::min(count, kBatch);
    if (loops != nullptr) {
      loops->encode(layout, objects, batch, out_, ends);
    } else if (layout.plain) {
      write_plain(layout, objects, batch, ends);
    } else {
      write_rows(layout, objects, batch, ends);
    }
    count -= batch;
    objects += batch * layout.stride;
    if (ends != nullptr) ends += batch;
  }
}

void Encoder::write_plain(const Layout& layout, const std::uint8_t* objects, std::size_t count,
                          std::size_t* ends) {
  const std::size_t size = layout.min_size;
  const std::size_t start = out_.size();
  std::uint8_t* column = out_.room(count * size);
  for (const Step& step : layout.steps) {
    copy_column(column, size, objects + step.offset, layout.stride, step.size, count);
    if (step.action == Action::choice) {
      for (std::size_t row = 0; row < count; ++row) check_choice(step, column + row * size);
    }
    column += step.size;
  }
  out_.commit(count * size);
  if (ends == nullptr) return;
  for (std::size_t row = 0; row < count; ++row) ends[row] = start + (row + 1) * size;
}

void Encoder::write_rows(const Layout& layout, const std::uint8_t* objects, std::size_t count,
                         std::size_t* ends) {
  faro_span* const runs = columns_.push(layout.runs * count);
  std::size_t column = 0;
  for (const Step& step : layout.steps) {
    if (step.action != Action::run) continue;
    step.type->view(step.type, objects + step.offset, layout.stride, count, runs + column);
    column += count;
  }
  for (std::size_t row = 0; row < count; ++row, objects += layout.stride) {
    std::size_t run = row;
    for (const Step& step : layout.steps) {
      if (step.action == Action::copy) {
        out_.append({objects + step.offset, step.size});
      } else if (step.action == Action::run) {
        write_run(runs[run], step.size);
        run += count;
      } else {
        write_step(step, objects + step.offset);
      }
    }
    if (ends != nullptr) ends[row] = out_.size();
  }
  columns_.pop();
}

void Encoder::write_step(const Step& step, const std::uint8_t* part) {
  switch (step.action) {
    case Action::choice: check_choice(step, part); return out_.append({part, step.size});
    case Action::dynamic: return write_run(view_one(step, part), 1);
    case Action::sequence: {
      const faro_span elements = view_one(step, part);
      write_length(elements.size);
      return write_elements(*step.element, elements.data, elements.size);
    }
    case Action::array: return write_elements(*step.element, part, step.type->length);
    case Action::stand_in: {
      const kit::StandIn stand_in(stand_ins_, *step.type);
      stand_in.take_from(part);
      return write(*step.element, stand_in.get(), 1, nullptr);
    }
    case Action::filler: return write_length(0);
    case Action::open_frame:
      write_length(0);
      frame_ = out_.size();
      return;
    case Action::close_frame: return close_frame();
    case Action::copy:
    case Action::run: return;  // They are too common to cost a call, so write_rows does them.
  }
}

void Encoder::write_run(faro_span run, std::size_t width) {
  std::uint8_t* const start = out_.room(run.size * width + kMaxLengthSize);
  out_.commit(static_cast<std::size_t>(put_run(start, run, width) - start));
}

void Encoder::write_elements(const Layout& element, const void* elements, std::size_t count) {
  if (count == 0) return;
  const Nesting nesting(depth_, element);
  write(element, static_cast<const std::uint8_t*>(elements), count, nullptr);
}

void Encoder::write_length(std::size_t length) {
  std::uint8_t* const start = out_.room(kMaxLengthSize);
  out_.commit(static_cast<std::size_t>(write_varint(start, length) - start));
}

/// The frame has one byte for its length. If that is too little, its content moves.
void Encoder::close_frame() {
  const std::size_t size = out_.size() - frame_;
  if (size >= 0x80) {
    const std::size_t more = (std::bit_width(size) - 1) / 7;
    out_.room(more);
    out_.commit(more);
    std::memmove(out_.data() + frame_ + more, out_.data() + frame_, size);
  }
  write_varint(out_.data() + frame_ - 1, size);
}

}  // namespace faro::packed
