#include "embed/host_transport.h"

#include <fmt/core.h>

#include <utility>

#include "embed/arguments.h"
#include "faro/base/buffer.h"
#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro::c_api {
namespace {

constexpr std::size_t kReadSize = 256 * kKiB;

class HostFetch final : public Fetch {
 public:
  HostFetch(const faro_transport& table, FetchList list, MemoryBudget& budget,
            const CancelFlag& cancel)
      : table_(table), list_(std::move(list)), cancel_(&cancel), memory_(budget) {
    memory_.require(kReadSize, "fetched bytes");
    std::vector<faro_block_request> requests;
    std::vector<const faro_block_request*> pointers;
    requests.reserve(list_.blocks.size());
    for (const FetchList::Block& block : list_.blocks) {
      requests.push_back({sizeof(faro_block_request), list_.peers.at(block.peer).c_str(),
                          block.key.data(), block.key.size(), block.size_hint});
      pointers.push_back(&requests.back());
    }
    call(table_.open_fetch, table_.context, pointers.data(), pointers.size(), &state_);
  }
  HostFetch(const HostFetch&) = delete;
  HostFetch& operator=(const HostFetch&) = delete;
  ~HostFetch() override { table_.close_fetch(state_); }

  std::optional<Chunk> next() override {
    if (block_ == list_.blocks.size()) return std::nullopt;
    std::uint8_t* const into = buffer_.room(kReadSize);
    std::size_t size = 0;
    std::int32_t last = 0;
    while (size == 0 && last == 0) {
      cancel_->check();
      call(table_.read, state_, into, kReadSize, &size, &last);
    }
    if (size > kReadSize) wrong_call("the transport's read gave more bytes than it had room for");
    const Chunk chunk{block_, {into, size}, last != 0};
    if (chunk.last) ++block_;
    return chunk;
  }

 private:
  template <class... Arguments>
  void call(Arguments... arguments) {
    try {
      kit::call(arguments...);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::out_of_memory) throw;
      throw FetchError(block_, fmt::format("cannot fetch from {}: {}",
                                           quote_if_needed(list_.peers[list_.blocks[block_].peer]),
                                           error.what()));
    }
  }

  faro_transport table_;
  FetchList list_;
  const CancelFlag* cancel_;
  Reservation memory_;
  Buffer buffer_;
  void* state_ = nullptr;
  std::size_t block_ = 0;
};

class HostTransport final : public Transport {
 public:
  explicit HostTransport(const faro_transport& table) : table_(table) {
    if (table.open_fetch == nullptr || table.read == nullptr || table.close_fetch == nullptr) {
      wrong_call("faro_transport needs open_fetch, read and close_fetch");
    }
  }

  std::unique_ptr<Fetch> fetch(FetchList list, MemoryBudget& budget,
                               const CancelFlag& cancel) override {
    return std::make_unique<HostFetch>(table_, std::move(list), budget, cancel);
  }

 private:
  faro_transport table_;
};

}  // namespace

std::unique_ptr<Transport> host_transport(const faro_transport* table) {
  return std::make_unique<HostTransport>(read_struct(table, "faro_transport"));
}

}  // namespace faro::c_api
