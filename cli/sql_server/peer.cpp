#include "peer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <thrift/transport/TSocket.h>
#include <unistd.h>

#include "calls.h"
#include "faro/base/text.h"
#include "faro/core/detail/sql_server_settings.h"

namespace faro::cli {
namespace {

constexpr std::size_t kPieceBytes = 64 * kKiB;

}  // namespace

Peer::Peer(std::shared_ptr<Socket> socket, std::string address, const PeerRules& rules,
           Handles& handles)
    : socket_(std::move(socket)),
      descriptor_(fcntl(socket_->getSocketFD(), F_DUPFD_CLOEXEC, 0)),
      address_(std::move(address)),
      rules_(&rules),
      deadline_(Clock::now() + rules.timeout) {
  if (descriptor_ < 0) throw_errno("keep", "a connection");
  try {
    thread_ = std::thread([this, &handles] { serve(handles); });
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

Peer::~Peer() {
  hang_up();
  thread_.join();
  close(descriptor_);
}

void Peer::hang_up() const { shutdown(descriptor_, SHUT_RDWR); }

bool Peer::has_left() const {
  pollfd ended{descriptor_, POLLRDHUP, 0};
  return poll(&ended, 1, 0) > 0;
}

// The whole login has one deadline, so that a stranger cannot stay by sending slowly.
void Peer::allow(std::chrono::milliseconds time) {
  if (has_logged_in_) deadline_ = Clock::now() + time;
}

void Peer::read(std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::uint32_t size =
        socket_->read(bytes.data(), static_cast<std::uint32_t>(bytes.size()));
    if (size == 0) throw Error(ErrorCode::io, "the connection has ended");
    bytes = bytes.subspan(size);
    allow(rules_->timeout);
  }
}

void Peer::write(ByteView bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kPieceBytes);
    allow(rules_->timeout);
    socket_->write(bytes.data(), static_cast<std::uint32_t>(size));
    bytes = bytes.subspan(size);
  }
}

void Peer::serve(Handles& handles) {
  try {
    accept_login(*this, rules_->password);
    has_logged_in_ = true;
    rules_->log(LogLevel::info, address_ + " has logged in");
    answer_requests(handles);
  } catch (...) {
    const Error error = current_error();
    const bool is_fault = error.code() == ErrorCode::bad_data || is_overdue();
    rules_->log(is_fault ? LogLevel::warn : LogLevel::info,
                fmt::format("{} was {}: {}", address_, has_logged_in_ ? "dropped" : "refused",
                            is_overdue() ? "it was silent for too long" : error.what()));
  }
  hang_up();
  has_ended_ = true;
}

void Peer::answer_requests(Handles& handles) {
  Caller caller{handles, [this] { return has_left(); }};
  const Message::Send send = [this](ByteView frame) { write(frame); };
  while (true) {
    allow(rules_->idle_timeout);
    const std::size_t size = read_frame_size(*this);
    // A client hears why only once it has sent all, so a request that is a little too large is
    // read.
    const bool fits = size <= rules_->largest_request;
    const auto refusal = [&] {
      return fmt::format("a request has {}, and {} allows {}", format_size(size),
                         kServerRequestSize.key, format_size(rules_->largest_request));
    };
    if (size > 16 * rules_->largest_request) throw Error(ErrorCode::bad_data, refusal());
    Buffer request;
    read_frame(*this, fits ? size : kKiB, request);
    Buffer dropped;
    for (std::size_t left = size - request.size(); left > 0; left -= dropped.size())
      read_frame(*this, std::min(left, kPieceBytes), dropped);
    deadline_ = Clock::time_point::max();
    Message message(request.view(), send);
    rules_->log(LogLevel::debug, address_ + " calls " + quote(message.method()));
    if (fits) {
      answer_call(caller, message);
    } else {
      message.refuse({Message::Refusal::PROTOCOL_ERROR, refusal()});
    }
  }
}

}  // namespace faro::cli
