#include "faro/shuffle/detail/record_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "records/reused_records.h"
#include "records/trim_buffer.h"

namespace faro {
namespace {

bool copies_bytes(const faro_type& type) {
  switch (type.kind) {
    case FARO_KIND_STRING:
    case FARO_KIND_BYTES: return (type.flags & FARO_TYPE_BORROWS) == 0;
    case FARO_KIND_TUPLE:
    case FARO_KIND_RECORD:
      return std::any_of(type.fields, type.fields + type.field_count,
                         [](const faro_field* field) { return copies_bytes(*field->type); });
    default: return type.element != nullptr || type.kind == FARO_KIND_DYNAMIC;
  }
}

// A type may contain itself, so whatever is deep counts as a view.
bool may_borrow(const faro_type& type, int depth = 0) {
  constexpr int kDeepest = 4;
  if (depth > kDeepest || (type.flags & FARO_TYPE_BORROWS) != 0) return true;
  if (type.element != nullptr) return may_borrow(*type.element, depth + 1);
  return std::any_of(type.fields, type.fields + type.field_count,
                     [&](const faro_field* field) { return may_borrow(*field->type, depth + 1); });
}

}  // namespace

RecordStream::RecordStream(const Plan& plan, ByteSource& raw, MemoryBudget& budget)
    : decoder_(plan),
      source_(&raw),
      memory_(budget),
      records_(plan.type(), batch_capacity(plan.type().size)),
      copies_(copies_bytes(plan.type())) {}

Batch RecordStream::next() {
  const faro_type& type = decoder_.plan().type();
  if (std::exchange(own_too_much_, false)) renew(records_, type);
  do {
    if (rest_.empty()) continue;
    const std::size_t before = rest_.size();
    if (const std::size_t count = decoder_.decode(rest_, records_.data(), records_.size())) {
      count_ += count;
      own_too_much_ = own_too_much(records_, type, count);
      const std::size_t bytes = before - rest_.size();
      if (bytes > kMiB && !may_borrow(type)) drop_decoded(bytes);
      return {records_.data(), count, raw_.view(), bytes};
    }
  } while (refill());
  decoder_.finish(rest_);
  source_ended_ = false;
  last_count_ = std::exchange(count_, 0);
  return {};
}

// A merge has many streams open, and need not hold the large record of each twice.
void RecordStream::drop_decoded(std::size_t bytes) {
  Buffer rest;
  rest.append(rest_);
  raw_ = std::move(rest);
  rest_ = raw_.view();
  memory_.try_resize(std::min(memory_.size(), raw_.size() + bytes));
}

bool RecordStream::refill() {
  if (source_ended_) return false;
  raw_.drop_front(raw_.size() - rest_.size());
  trim_buffer(raw_, kMiB / 4);
  // Each try decodes an incomplete record from its start, so the tries must grow by a factor.
  const std::size_t wanted = raw_.size() + raw_.size() / 4;
  do {
    source_ended_ = !source_->read(raw_);
    // The end of a large buffer takes no memory until it is written.
    const std::size_t held = std::max(raw_.size(), std::min(raw_.capacity(), kMiB));
    memory_.require(copies_ && held > kMiB ? 2 * held : held, "serialized records");
  } while (!source_ended_ && raw_.size() <= wanted);
  rest_ = raw_.view();
  return true;
}

void RecordStream::expect_count(std::uint64_t records) const {
  if (last_count_ == records) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("{} records were written and {} came back: the serializer {} is faulty; "
                          "try faro check-plugin",
                          records, last_count_, decoder_.plan().serializer().name()));
}

}  // namespace faro
