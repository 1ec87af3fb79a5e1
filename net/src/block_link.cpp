#include "block_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sockets.h"

namespace faro::net {
namespace {

// The peer's other port has just answered, so a longer wait means a firewall.
constexpr Millis kConnectLimit{5000};

}  // namespace

void BlockLink::lead_to(std::string host, std::uint16_t port, int token) {
  host_ = std::move(host);
  port_ = port;
  token_ = token;
}

bool BlockLink::takes(const Request& request) const {
  return std::holds_alternative<Pull>(request.body) || exchanges_.awaits(request.id);
}

bool BlockLink::exchange() {
  if (port_ == 0) return false;
  if (!pipe_ && exchanges_.unsent.empty()) return true;
  try {
    if (!tls_) tls_ = keys_.tls_context(tls::Context::Side::client);
    if (!pipe_)
      pipe_ = std::make_unique<TlsPipe>(*tls_, connect_to(host_, port_), state_.poller, token_);
    if (pipe_->shake_hands()) {
      for (auto& unsent = exchanges_.unsent; !unsent.empty(); unsent.pop_front())
        pipe_->send(std::move(unsent.front()));
    }
    pipe_->exchange([&](Frames frames) { exchanges_.deliver(decode_reply(std::move(frames))); });
  } catch (...) {
    const LinkError error = current_link_error();
    if (!pipe_ || !pipe_->established()) {
      report_unreachable(error.what());
      return false;
    }
    fail(error);
  }
  return true;
}

bool BlockLink::sweep() {
  if (!pipe_) return true;
  pipe_->shrink();
  const Millis limit = std::min(kConnectLimit, state_.config.fetch_timeout / 2);
  if (pipe_->established() || pipe_->silence() < limit) return true;
  report_unreachable(fmt::format("no answer within {} ms", limit.count()));
  return false;
}

void BlockLink::fail(const LinkError& error) {
  pipe_.reset();
  exchanges_.fail(error);
}

void BlockLink::report_unreachable(std::string_view why) const {
  state_.log(
      LogLevel::info,
      fmt::format("blocks from {} will come more slowly, since its port {} cannot be reached: {}",
                  host_, port_, why));
}

}  // namespace faro::net
