// An object's fields in each Coding, read and written.

#include <fmt/core.h>

#include <array>

#include "faro/base/text.h"
#include "reader.h"
#include "writer.h"

namespace faro::kryo {
namespace {

/// A clock is an hour, a minute, a second and nanoseconds.
constexpr std::size_t kClockFields = 4;
constexpr std::int32_t kQuarterHour = 900;
/// In place of the quarters: the seconds follow.
constexpr std::int8_t kOddOffset = 127;

std::size_t gap_count(std::size_t members) { return members == 0 ? 0 : members + 1; }

/// A wrapper's id is that of one of the first classes that a user registers, so this is checked.
bool can_be_wrapped(Kind kind) { return kind >= Kind::list && kind <= Kind::object; }

}  // namespace

void Reader::read_field(Cursor& in, const Form& form, std::size_t index) {
  const auto [rank, coding] = form.parts[index];
  const Kind kind = form.type->slots[form.type->by_name[rank]].kind;
  const Form* const declared = form.children[index];
  if (is_number(kind)) return read_number(in, form, kind, coding);

  NodeId part = kNullNode;
  switch (coding) {
    case Coding::usual: return read_value(in, declared);
    case Coding::wrapped: return read_wrapped(in, form);
    // Only a class is untagged, and a class has a null of its own.
    case Coding::untagged: return read_marked(in, *declared, true);
    case Coding::java_list:
    case Coding::java_map:
    case Coding::scala_list: read_content(in, *declared); return;
    case Coding::counted_list:
    case Coding::counted_map: open(declared->kind, nullptr, stated_size(form), declared); return;
    case Coding::gaps:
      part = read_array(in, Kind::i32, gap_count(stated_size(form)), Coding::positive);
      break;
    case Coding::sized:
      part = read_array(in, Kind::i8, checked_length(wire_.get_fixed(in, Kind::i32)), coding);
      break;
    case Coding::tag:
      if (const Form* named = read_tag(in, false)) {
        part = nodes().add_parent(Kind::class_object, &forms_.class_named(*named, false));
      }
      break;
    default: part = read_leaf(in, *declared);
  }
  if (part == kNullNode) refuse("a " + quote_if_needed(form.name) + " has no content");
  add(part);
}

std::size_t Reader::stated_size(const Form& form) {
  return checked_length(graph()[children()[form.size_part]].bits);
}

void Reader::read_number(Cursor& in, const Form& form, Kind kind, Coding coding) {
  if (coding == Coding::clock) return read_clock(in);
  std::uint64_t bits = 0;
  if (coding == Coding::offset) {
    const auto quarters = in.little<std::int8_t>();
    bits = quarters == kOddOffset ? wire_.get_fixed(in, kind)
                                  : static_cast<std::uint32_t>(quarters * kQuarterHour);
  } else {
    bits = wire_.get_number(in, kind, coding);
  }
  if (coding == Coding::manifest && bits == 0) {
    refuse_unsupported("faro does not know how Kryo writes a " + quote_if_needed(form.name) +
                       " of a class; use the java serializer");
  }
  add(nodes().add_number(kind, bits));
}

// The last of the three bytes that is written has its bits flipped, unless nanoseconds follow.
void Reader::read_clock(Cursor& in) {
  std::array<std::uint8_t, kClockFields - 1> units{};
  bool ended = false;
  for (std::size_t i = 0; i < units.size() && !ended; ++i) {
    const std::uint8_t byte = in.byte();
    ended = byte >= 0x80;
    units[i] = ended ? static_cast<std::uint8_t>(~byte) : byte;
  }
  const std::uint64_t nanos = ended ? 0 : wire_.get_number(in, Kind::i32, Coding::positive);
  for (const std::uint8_t unit : units) add(nodes().add_number(Kind::i8, unit));
  add(nodes().add_number(Kind::i32, nanos));
}

void Reader::read_wrapped(Cursor& in, const Form& wrapper) {
  // The first field of a user's class need not be a sound tag.
  const Form* form = nullptr;
  try {
    form = read_tag(in);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
  }
  if (form == nullptr || !can_be_wrapped(form->kind)) {
    refuse_id(wrapper.id.value_or(0), {},
              fmt::format(
                  "the class with the id {} is not a {}; set {} and {} as the writer had them",
                  wrapper.id.value_or(0), wrapper.name, kClassesToRegister.key, kRegistrator.key));
  }
  read_marked(in, *form, false);
}

void Writer::put_field(const Node& object, const Form& form, std::size_t index, Sink& out) {
  const auto [rank, coding] = form.parts[index];
  const NodeId child = part_of(object, form, index);
  const Node& value = (*graph_)[child];
  const Slot& slot = form.type->slots[form.type->by_name[rank]];
  const bool written = !is_number(slot.kind) ? put_part(object, form, index, out)
                       : coding == Coding::clock
                           ? put_clock(object, form, index, out)
                           : value.kind == slot.kind && put_number(child, coding, out);
  if (!written) {
    cannot_write(form,
                 fmt::format("its field {} cannot hold {}", slot.field->name, describe(value)));
  }
}

bool Writer::put_number(NodeId id, Coding coding, Sink& out) const {
  const Node& value = (*graph_)[id];
  if (coding == Coding::manifest && value.bits == 0) return false;
  if (coding == Coding::offset) {
    const std::int64_t seconds = integer_of(value);
    const std::int64_t quarters = seconds / kQuarterHour;
    const bool fits =
        seconds % kQuarterHour == 0 && quarters > -kOddOffset && quarters < kOddOffset;
    out.big(fits ? static_cast<std::int8_t>(quarters) : kOddOffset);
    if (!fits) out.reach(wire_.put_fixed(out.room(Sink::kSlack), value.kind, value.bits));
    return true;
  }
  const std::uint8_t* end =
      wire_.put_number(out.room(Sink::kSlack), value.kind, value.bits, coding);
  // The fast path knows only the usual coding.
  coding == Coding::usual ? out.reach(end, id) : out.reach(end);
  return true;
}

bool Writer::put_clock(const Node& object, const Form& form, std::size_t index, Sink& out) {
  std::array<std::uint64_t, kClockFields> units{};
  std::size_t last = 0;
  for (std::size_t i = 0; i < kClockFields; ++i) {
    const Node& unit = (*graph_)[part_of(object, form, index + i)];
    const bool is_nanos = i == kClockFields - 1;
    if (is_nanos ? unit.kind != Kind::i32 : unit.kind != Kind::i8 || unit.bits >= 0x80)
      return false;
    units[i] = unit.bits;
    if (unit.bits != 0) last = i;
  }
  for (std::size_t i = 0; i < last; ++i) out.big(static_cast<std::uint8_t>(units[i]));
  if (last == kClockFields - 1) {
    out.reach(wire_.put_number(out.room(Sink::kSlack), Kind::i32, units[last], Coding::positive));
  } else {
    out.big(static_cast<std::uint8_t>(~units[last]));
  }
  frames_.back().next += kClockFields - 1;
  return true;
}

bool Writer::put_part(const Node& object, const Form& form, std::size_t index, Sink& out) {
  const Coding coding = form.parts[index].coding;
  const Form* const declared = form.children[index];
  const NodeId id = part_of(object, form, index);
  const Node& value = (*graph_)[id];
  if (coding == Coding::usual || coding == Coding::untagged || coding == Coding::wrapped) {
    if (coding == Coding::wrapped && !can_be_wrapped(value.kind)) return false;
    put(id, declared, out);
    return true;
  }

  if (value.kind != declared->kind ||
      (value.kind == Kind::numbers && !declared->can_refer_to(value))) {
    return false;
  }
  budget_.spend(value);
  const std::size_t stated = (*graph_)[part_of(object, form, form.size_part)].bits;
  switch (coding) {
    case Coding::counted_list:
    case Coding::counted_map:
      enter(id, *declared);
      return value.size == (coding == Coding::counted_map ? 2 * stated : stated);
    case Coding::gaps:
      for (std::size_t i = 0; i < value.size; ++i) {
        out.reach(wire_.put_number(out.room(Sink::kSlack), Kind::i32, value.number_at(i).bits,
                                   Coding::positive));
      }
      return value.size == gap_count(stated);
    case Coding::sized:
      out.reach(wire_.put_fixed(out.room(Sink::kSlack), Kind::i32, value.size));
      out.append(value.bytes());
      return true;
    case Coding::tag: put_tag(forms_.find(value.type->name), out); return true;
    default: put_content(id, *declared, out); return true;
  }
}

}  // namespace faro::kryo
