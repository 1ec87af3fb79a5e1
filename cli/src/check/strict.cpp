#include "check/strict.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>
#include <random>
#include <string_view>
#include <utility>

#include "faro/kit/output.h"

namespace faro::cli::check {
namespace {

constexpr std::uint8_t kJunk = 0xa5;

std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }

// Stands in for the host's buffer during one call.
class StrictBuffer : faro_buffer {
 public:
  explicit StrictBuffer(faro_buffer* host)
      : faro_buffer{sizeof(faro_buffer), host->data, host->size, host->size, on_reserve},
        host_(host) {
    move_to(size);
  }

  faro_buffer* get() { return this; }

  // Hands on what the call appended.
  faro_status settle(faro_status status, faro_error* error) {
    if (overrun_ || overrun()) {
      return faro_fail(error, FARO_FAILED, "it wrote past the room that it reserved");
    }
    const std::size_t old = host_->size;
    if (size < old || !std::equal(data, data + old, host_->data)) {
      return faro_fail(error, FARO_FAILED, "it changed what the buffer held, and may only append");
    }
    if (status != FARO_OK) return status;
    return kit::guard(error, [&] { kit::Output(host_).append({data + old, size - old}); });
  }

 private:
  static constexpr std::size_t kMargin = 4 * kKiB;

  static faro_status on_reserve(faro_buffer* table, std::size_t bytes, faro_error* error) {
    auto& self = *static_cast<StrictBuffer*>(table);
    self.overrun_ = self.overrun_ || self.overrun();
    if (self.overrun_) return faro_fail(error, FARO_FAILED, "the buffer is overrun");
    return kit::guard(error, [&] {
      if (bytes > kGiB) throw std::bad_alloc();
      // Beyond a few pages, growing by the byte would take quadratic time.
      if (self.capacity - self.size < bytes) {
        self.move_to(self.size + std::max(bytes, self.size > 16 * kKiB ? self.size : 0));
      }
    });
  }

  bool overrun() const {
    static const Bytes kUntouched(kMargin, kJunk);
    return size > capacity || !std::equal(kUntouched.begin(), kUntouched.end(), data + capacity);
  }

  void move_to(std::size_t new_capacity) {
    Bytes moved(new_capacity + kMargin, kJunk);
    std::copy_n(data, size, moved.data());
    left_ = std::exchange(memory_, std::move(moved));
    data = memory_.data();
    capacity = new_capacity;
  }

  faro_buffer* host_;
  Bytes memory_;
  Bytes left_;  // Kept, so that a write through a stale pointer gives wrong output and no more.
  bool overrun_ = false;
};

faro_status with_message(faro_status status, faro_error* error) {
  if (status == FARO_OK || error->message[0] != '\0') return status;
  return faro_fail(error, FARO_FAILED, "it failed without writing a message");
}

// A table's functions get no pointer to it, so the plugin's own are found here.
faro_codec their_codec;
faro_serializer their_serializer;

void make_strict(faro_codec& table) {
  their_codec = table;
  table.compress = [](void* state, const std::uint8_t* input, std::size_t size, std::int32_t then,
                      faro_buffer* out, faro_error* error) {
    StrictBuffer buffer(out);
    return buffer.settle(their_codec.compress(state, input, size, then, buffer.get(), error),
                         error);
  };
  table.decompress = [](void* state, const std::uint8_t* input, std::size_t size,
                        std::size_t* consumed, std::size_t enough, faro_buffer* out,
                        faro_error* error) {
    StrictBuffer buffer(out);
    const faro_status status =
        their_codec.decompress(state, input, size, consumed, enough, buffer.get(), error);
    return buffer.settle(with_message(status, error), error);
  };
}

void make_strict(faro_serializer& table) {
  their_serializer = table;
  table.encode = [](void* state, const void* records, std::size_t count, faro_buffer* out,
                    std::size_t* ends, faro_error* error) {
    StrictBuffer buffer(out);
    return buffer.settle(their_serializer.encode(state, records, count, buffer.get(), ends, error),
                         error);
  };
  table.decode = [](void* state, const std::uint8_t* input, std::size_t size, std::size_t* consumed,
                    void* records, std::size_t capacity, std::size_t* produced, faro_error* error) {
    return with_message(
        their_serializer.decode(state, input, size, consumed, records, capacity, produced, error),
        error);
  };
}

}  // namespace

GuardedBuffer::~GuardedBuffer() {
  if (pages_ != nullptr) munmap(pages_, room_ + page_size());
}

ByteView GuardedBuffer::lend(ByteView bytes) {
  poison();
  if (bytes.size() >= room_) {
    const std::size_t room = (2 * bytes.size() / page_size() + 1) * page_size();
    void* pages = mmap(nullptr, room + page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, room, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
    if (pages_ != nullptr) munmap(pages_, room_ + page_size());
    pages_ = static_cast<std::uint8_t*>(pages);
    room_ = room;
  }
  lent_ = {pages_ + room_ - bytes.size(), bytes.size()};
  copy_bytes(lent_.data(), bytes.data(), bytes.size());
  return lent_;
}

void GuardedBuffer::poison() {
  std::fill_n(lent_.data(), lent_.size(), kJunk);
  lent_ = {};
}

Bytes feed(ByteView stream, std::size_t piece, const std::function<void(ByteView&)>& read) {
  GuardedBuffer guarded;
  std::size_t start = 0;
  for (std::size_t end = 0; end < stream.size();) {
    end += std::min(piece, stream.size() - end);
    ByteView input = guarded.lend(stream.subspan(start, end - start));
    read(input);
    start = end - input.size();
  }
  return to_bytes(stream.subspan(start));
}

std::vector<Bytes> damaged_copies(ByteView stream, std::size_t count) {
  // About 2^31 in both byte orders and as a varint, and all ones.
  static constexpr std::array<std::string_view, 4> kHuge{
      "\x7f\xff\xff\xf0", "\xf0\xff\xff\x7f", "\xf0\xff\xff\xff\x07", "\xff\xff\xff\xff"};
  std::minstd_rand random(1);
  std::vector<Bytes> copies;
  for (std::size_t i = 0; i < count && !stream.empty(); ++i) {
    Bytes& copy = copies.emplace_back(to_bytes(stream));
    // Each of the first bytes gets each change, since a format's first lengths are there.
    const std::size_t change = i % (kHuge.size() + 1);
    const std::size_t at = (i < count / 2 ? i / (kHuge.size() + 1) : random()) % copy.size();
    if (change == kHuge.size()) {
      copy[at] ^= static_cast<std::uint8_t>(1U << random() % 8);
    } else {
      std::copy_n(kHuge[change].data(), std::min(kHuge[change].size(), copy.size() - at),
                  &copy[at]);
    }
  }
  return copies;
}

Component strict(const Component& component) {
  Component copy = component;
  if (auto* codec = std::get_if<faro_codec>(&copy.table)) make_strict(*codec);
  if (auto* serializer = std::get_if<faro_serializer>(&copy.table)) make_strict(*serializer);
  return copy;
}

}  // namespace faro::cli::check
