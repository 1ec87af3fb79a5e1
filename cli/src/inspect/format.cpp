#include "inspect/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "faro/serde/type_of.h"
#include "faro/shuffle/detail/record_stream.h"

namespace faro::cli {
namespace {

// Room for the largest record that a JVM can write.
constexpr std::size_t kMemory = 4 * kGiB;

class RawBytes final : public ByteSource {
 public:
  RawBytes(const Codec& codec, Extent stored)
      : stored_(std::move(stored)), pieces_(codec, stored_, budget_) {}

  bool read(Buffer& out) override {
    const std::size_t before = out.size();
    const bool more = pieces_.read(out);
    count_ += out.size() - before;
    return more;
  }
  std::uint64_t count() const { return count_; }
  MemoryBudget& budget() { return budget_; }

 private:
  FixedBudget budget_{kMemory, kMemory};
  Extent stored_;
  PieceDecompressor pieces_;
  std::uint64_t count_ = 0;
};

void print_line(const std::string& opening, const std::string& members) {
  if (std::fputs(opening.c_str(), stdout) < 0 || std::fputs(members.c_str(), stdout) < 0 ||
      std::fputs("}\n", stdout) < 0) {
    throw_errno("write", "to stdout");
  }
}

std::string members_of(const Plan& plan, const std::uint8_t* record) {
  if (plan.layout() == Layout::objects) return "\"value\":" + to_json(plan.type(), record);
  const auto part = [&](std::size_t index) {
    const faro_field& field = *plan.type().fields[index];
    return to_json(*field.type, record + field.offset);
  };
  return "\"key\":" + part(0) + ",\"value\":" + part(1);
}

// Here and below, there is nothing to print if `opening` is null.
std::uint64_t read_records(const Plan& plan, RawBytes& raw, const std::string* opening) {
  RecordStream stream(plan, raw, raw.budget());
  std::uint64_t count = 0;
  while (const std::size_t size = stream.next().count) {
    for (std::size_t i = 0; opening != nullptr && i < size; ++i) {
      print_line(*opening, members_of(plan, static_cast<std::uint8_t*>(stream.record(i))));
    }
    count += size;
  }
  return count;
}

/// The stream of Spark's UnsafeRowSerializer: a BE32 size and that many bytes, again and again.
class RowReader {
 public:
  explicit RowReader(RawBytes& raw) : raw_(raw) {}

  std::uint64_t read_all(const std::string* opening) {
    std::uint64_t count = 0;
    for (; has(1); ++count) {
      start_ = raw_.count() - rest_.size();
      const auto size = load_be<std::uint32_t>(take(4).data());
      if (size % 8 != 0 || size > INT32_MAX) refuse(fmt::format("no row has {} bytes", size));
      if (opening != nullptr) {
        const ByteView row = take(size);
        print_line(*opening, "\"row\":" + to_json(type_of<ByteView>(), &row));
      } else {
        for (std::size_t left = size; left > 0;) left -= take(std::min(left, 4 * kKiB)).size();
      }
    }
    return count;
  }

 private:
  bool has(std::size_t size) {
    for (bool more = true; more && rest_.size() < size; rest_ = buffer_.view()) {
      buffer_.drop_front(buffer_.size() - rest_.size());
      more = raw_.read(buffer_);
    }
    return rest_.size() >= size;
  }
  ByteView take(std::size_t size) {
    if (!has(size)) refuse("it is cut short, inside a row");
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(ErrorCode::bad_data, fmt::format("DataFrame rows, at byte {}: {}", start_, cause));
  }

  RawBytes& raw_;
  Buffer buffer_;
  ByteView rest_;
  std::uint64_t start_ = 0;
};

Counts read(const Format& format, const Extent& stored, const std::string* opening) {
  RawBytes raw(format.codec, stored);
  std::uint64_t records = 0;
  if (format.content == Content::records) {
    records = read_records(*format.plan, raw, opening);
  } else if (format.content == Content::rows) {
    records = RowReader(raw).read_all(opening);
  } else {
    for (Buffer bytes; raw.read(bytes);) bytes.clear();
  }
  return {raw.count(), records};
}

}  // namespace

Counts Format::count(const Extent& stored) const { return read(*this, stored, nullptr); }

void Format::print(const Extent& stored, const std::string& opening) const {
  read(*this, stored, &opening);
}

bool Format::decodes(const Extent& stored) const {
  try {
    count(stored);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string Format::start_of(const Extent& stored) const {
  constexpr std::size_t kEnough = 64;
  RawBytes raw(codec, stored);
  Buffer bytes;
  try {
    while (bytes.size() < kEnough && raw.read(bytes)) {
    }
  } catch (const Error&) {
    // Whoever decodes it all meets this again, and knows where it is.
  }
  return std::string(as_text(bytes.view()).substr(0, kEnough));
}

}  // namespace faro::cli
