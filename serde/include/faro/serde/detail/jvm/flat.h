#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <vector>

#include "faro/serde/detail/jvm/fixed.h"
#include "faro/serde/detail/jvm/mapping.h"
#include "faro/serde/detail/jvm/stream.h"
#include "faro/serde/detail/jvm/text.h"

/// The fast path, for types made only of numbers, strings, bytes, tuples and records. Their records
/// are the same bytes each time, but for the leaves. Those bytes are found by watching the format's
/// general writer, so the two paths cannot disagree. A format gives a `Wire` for the leaves:
///
///     std::uint8_t* put_number(std::uint8_t* out, Kind, std::uint64_t bits) const;
///     std::uint8_t* put_string(std::uint8_t* out, std::string_view, bool checked) const;
///     std::uint8_t* put_length(std::uint8_t* out, std::size_t) const;  // Of an array.
///     std::uint64_t get_number(Cursor&, Kind) const;
///     bool get_string(Cursor&, Arena&, Text&) const;  // False for anything else.
///     bool get_length(Cursor&, std::size_t&) const;
namespace faro::jvm {

struct Flat {
  /// Records whose strings are viewed or assigned in one call.
  static constexpr std::size_t kRows = 64;
  /// A string or byte array up to this size needs no check for room.
  static constexpr std::size_t kShort = 64;

  /// Up to this size, an incomplete record is simply read again.
  static constexpr std::size_t kWorthWaiting = 1024;

  enum class Stop : std::uint8_t {
    done,        ///< The records are full, or more input is needed.
    other_form,  ///< The next record needs the general path.
  };

  /// Some fixed bytes and then a leaf.
  struct Step {
    Fixed head;  ///< The first eight of the fixed bytes.
    std::size_t fixed_size = 0;
    std::int32_t kind = FARO_KIND_NULL;
    std::size_t place = 0;  ///< A number's offset in the record, or the first span of a column.
    Bytes fixed;
  };
  struct Program {
    std::vector<Step> steps;
    std::size_t room = 0;  ///< Enough for a record whose leaves are short.
  };
  using Write = std::function<void(const Graph&, NodeId, Sink&)>;

  /// Watches `write` on `records` records in a row. Nothing if the type is not flat.
  static std::optional<Flat> trace(const std::vector<Member>& parts, std::size_t stride,
                                   std::size_t records, const Write& write);

  std::size_t stride = 0;
  std::vector<Member> columns;  ///< The strings and byte arrays.
  std::vector<Program>
      programs;  ///< One for each record watched. None needs more room than the first.
};

/// Calls `visit(kind, T())` for a step that is a number of the type T.
template <class Visit>
[[gnu::always_inline]] inline auto visit_number(std::int32_t kind, Visit visit) {
  // Two comparisons are cheaper than the table of jumps.
  if (kind == FARO_KIND_I64) return visit(Kind::i64, std::uint64_t());
  if (kind == FARO_KIND_I32) return visit(Kind::i32, std::uint32_t());
  switch (kind) {
    case FARO_KIND_BOOL: return visit(Kind::boolean, std::uint8_t());
    case FARO_KIND_I8: return visit(Kind::i8, std::uint8_t());
    case FARO_KIND_U8: return visit(Kind::i16, std::uint8_t());
    case FARO_KIND_U16: return visit(Kind::i32, std::uint16_t());
    case FARO_KIND_U32: return visit(Kind::i64, std::uint32_t());
    case FARO_KIND_I16: return visit(Kind::i16, std::uint16_t());
    case FARO_KIND_F32: return visit(Kind::f32, std::uint32_t());
    case FARO_KIND_F64: return visit(Kind::f64, std::uint64_t());
    case FARO_KIND_CHAR16: return visit(Kind::char16, std::uint16_t());
    default: return visit(Kind::i64, std::uint64_t());
  }
}

template <class Wire>
class FlatCoder {
 public:
  using Stop = Flat::Stop;

  FlatCoder(const Flat& flat, Wire wire)
      : flat_(flat), wire_(wire), spans_(flat.columns.size() * Flat::kRows) {}

  /// `pick(at)` may write a few bytes, and returns the program of the next record.
  template <class Pick>
  void encode(const void* records, std::size_t count, Sink out, std::size_t* ends, Pick pick) {
    const auto* record = static_cast<const std::byte*>(records);
    const std::size_t room = flat_.programs.front().room;
    for (std::size_t done = 0; done < count; done += Flat::kRows) {
      const std::size_t rows = std::min(count - done, Flat::kRows);
      for (std::size_t i = 0; i < flat_.columns.size(); ++i) {
        const faro_type& type = *flat_.columns[i].shape->type;
        type.view(&type, record + flat_.columns[i].offset, flat_.stride, rows,
                  &spans_[i * Flat::kRows]);
      }
      for (std::size_t row = 0; row < rows; ++row, record += flat_.stride) {
        std::uint8_t* at = out.room(room);
        const Flat::Program& program = pick(at);
        for (const Flat::Step& step : program.steps) at = put(step, record, row, at, out);
        out.reach(at);
        if (ends != nullptr) ends[done + row] = out.size();
      }
    }
  }

  /// Reads records from `produced` on, and leaves `in` before the first one that it did not read.
  /// `pick(in)` may take bytes that stand between records, and returns the next one's program.
  template <class Pick>
  Stop decode(Cursor& in, void* records, std::size_t capacity, std::size_t& produced, Arena& arena,
              Pick pick) {
    if (in.left() < needed_ && in.left() <= Flat::kWorthWaiting) return Stop::done;
    needed_ = 0;
    Stop stop = Stop::done;
    while (stop == Stop::done && needed_ == 0 && produced < capacity && in.left() > 0) {
      auto* const first = static_cast<std::byte*>(records) + produced * flat_.stride;
      const std::size_t most = std::min(capacity - produced, Flat::kRows);
      std::size_t rows = 0;
      try {
        for (; rows < most; ++rows) {
          const Flat::Program& program = pick(in);
          if (in.left() == 0) break;
          if (!get(program, in, first + rows * flat_.stride, rows, arena)) {
            stop = Stop::other_form;
            break;
          }
        }
      } catch (const Incomplete& incomplete) {
        if (in.left() > Flat::kWorthWaiting) {
          stop = Stop::other_form;
        } else {
          needed_ = in.left() + incomplete.missing;
        }
      } catch (const Error&) {
        stop = Stop::other_form;  // The general path meets the fault again, and knows its place.
      }
      for (std::size_t i = 0; i < flat_.columns.size() && rows > 0; ++i) {
        const faro_type& type = *flat_.columns[i].shape->type;
        kit::call(type.assign, &type, first + flat_.columns[i].offset, flat_.stride, rows,
                  &spans_[i * Flat::kRows]);
      }
      produced += rows;
    }
    return stop;
  }

 private:
  [[gnu::always_inline]] std::uint8_t* put(const Flat::Step& step, const std::byte* record,
                                           std::size_t row, std::uint8_t* at, Sink& out) const {
    step.head.put(at);
    if (step.fixed_size > 8) std::memcpy(at, step.fixed.data(), step.fixed_size);
    at += step.fixed_size;
    if (step.kind == FARO_KIND_STRING || step.kind == FARO_KIND_BYTES) {
      const faro_span span = spans_[step.place + row];
      const bool string = step.kind == FARO_KIND_STRING;
      if (span.size > Flat::kShort) [[unlikely]] {
        out.reach(at);
        at = out.room(std::size_t{checked_length(span.size)} * (string ? 2 : 1) +
                      flat_.programs.front().room);
      }
      if (string) return wire_.put_string(at, {static_cast<char*>(span.data), span.size}, false);
      at = wire_.put_length(at, span.size);
      copy_bytes(at, span.data, span.size);
      return at + span.size;
    }
    if (step.kind == FARO_KIND_NULL) return at;
    return visit_number(step.kind, [&]<class T>(Kind kind, T) {
      return wire_.put_number(at, kind, load_le<T>(record + step.place));
    });
  }

  [[gnu::always_inline]] bool get(const Flat::Program& program, Cursor& from, std::byte* record,
                                  std::size_t row, Arena& arena) {
    Cursor in = from;
    for (const Flat::Step& step : program.steps) {
      if (!skip_fixed(step, in) || !get_leaf(step, in, record, row, arena)) return false;
    }
    from.at = in.at;
    return true;
  }

  [[gnu::always_inline]] static bool skip_fixed(const Flat::Step& step, Cursor& in) {
    if (step.fixed_size <= 8) [[likely]]
      return step.head.skip(in);
    return in.skip({step.fixed.data(), step.fixed_size});
  }

  [[gnu::always_inline]] bool get_leaf(const Flat::Step& step, Cursor& in, std::byte* record,
                                       std::size_t row, Arena& arena) {
    if (step.kind == FARO_KIND_STRING) {
      Text string;
      if (!wire_.get_string(in, arena, string) || string.lone_surrogate) return false;
      spans_[step.place + row] = {const_cast<char*>(string.text.data()), string.text.size()};
      return true;
    }
    if (step.kind == FARO_KIND_BYTES) {
      std::size_t size = 0;
      if (!wire_.get_length(in, size)) return false;
      spans_[step.place + row] = {const_cast<std::uint8_t*>(in.take(size).data()), size};
      return true;
    }
    if (step.kind == FARO_KIND_NULL) return true;
    return visit_number(step.kind, [&]<class T>(Kind kind, T) {
      const std::uint64_t bits = wire_.get_number(in, kind);
      store_le(record + step.place, static_cast<T>(bits));
      return static_cast<T>(bits) == bits;
    });
  }

  const Flat& flat_;
  Wire wire_;
  std::vector<faro_span> spans_;
  std::size_t needed_ = 0;  ///< By an incomplete record, which is costly to try again.
};

}  // namespace faro::jvm
