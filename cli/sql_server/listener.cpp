#include "listener.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <thrift/transport/TSSLSocket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "faro/base/detail/host_lookup.h"
#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/core/detail/sql_server_settings.h"

namespace faro::cli {
namespace {

using apache::thrift::transport::TSSLSocketFactory;

constexpr int kTickMilliseconds = 100;

Password read_password(const Conf& conf) {
  constexpr std::size_t kLongest = 1024;
  if (conf.text(kServerPassword).empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("whoever connects can read this user's files, so the server needs a "
                            "password; put one in a file, and name that with --conf {}=FILE",
                            kServerPassword.key));
  }
  Bytes bytes(kLongest + 1);
  try {
    bytes.resize(local_disk().open(conf.text(kServerPassword), OpenMode::read)->read_at(0, bytes));
  } catch (const Error& error) {
    throw error.within(kServerPassword.key);
  }
  const std::string_view text = trim(as_text(bytes));
  if (text.empty() || bytes.size() > kLongest ||
      std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    conf.reject(kServerPassword, "a file with a password: one line of at most 1 KiB");
  return Password(text);
}

std::shared_ptr<TSSLSocketFactory> read_tls(const Conf& conf) {
  const std::string certificate = conf.text(kServerCertificate);
  const std::string key = conf.text(kServerKey);
  if (certificate.empty() && key.empty()) return nullptr;
  auto tls = std::make_shared<TSSLSocketFactory>();
  tls->server(true);
  // The level rules out what is older than TLS 1.2.
  tls->ciphers("ECDHE+AESGCM:ECDHE+CHACHA20:@SECLEVEL=2");
  try {
    tls->loadCertificate(certificate.c_str());
  } catch (const apache::thrift::TException& error) {
    conf.reject(kServerCertificate, fmt::format("a certificate as PEM ({})", error.what()));
  }
  try {
    tls->loadPrivateKey(key.c_str());
  } catch (const apache::thrift::TException& error) {
    conf.reject(kServerKey, fmt::format("the certificate's key as PEM ({})", error.what()));
  }
  return tls;
}

bool is_loopback(const sockaddr* address) {
  if (address->sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr) >> 24 == 127;
}

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  std::string text() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    const std::string name = host.data();
    return (storage.ss_family == AF_INET6 ? '[' + name + ']' : name) + ':' + port.data();
  }
};

void turn_on(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

}  // namespace

Listener::Listener(const Conf& conf, const std::string& host, std::uint16_t port)
    : rules_{read_password(conf), static_cast<std::size_t>(conf.number(kServerRequestSize)),
             std::chrono::milliseconds(conf.number(kServerStallTimeout)),
             std::chrono::milliseconds(conf.number(kServerIdleTimeout)),
             stderr_logger(conf, "sql-server")},
      most_connections_(static_cast<std::size_t>(conf.number(kServerConnections))),
      tls_(read_tls(conf)) {
  // Thrift would print what it also throws.
  apache::thrift::GlobalOutput.setOutputFunction([](const char*) {});
  const HostLookup lookup(host, std::to_string(port), SOCK_STREAM);
  const addrinfo* found = lookup.first();
  if (found == nullptr) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot find the host {}: {}", quote(host), lookup.problem()));
  }
  if (!tls_ && !is_loopback(found->ai_addr)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} is not loopback, so the password would cross the network as it is; "
                            "set {} and {}",
                            quote(host), kServerCertificate.key, kServerKey.key));
  }
  descriptor_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  turn_on(descriptor_, SOL_SOCKET, SO_REUSEADDR);
  SocketAddress bound;
  if (descriptor_ < 0 || bind(descriptor_, found->ai_addr, found->ai_addrlen) != 0 ||
      listen(descriptor_, SOMAXCONN) != 0 ||
      getsockname(descriptor_, bound.get(), &bound.size) != 0) {
    if (descriptor_ >= 0) close(descriptor_);
    throw_errno("listen on", fmt::format("port {} of {}", port, host));
  }
  address_ = bound.text();
}

Listener::~Listener() { close(descriptor_); }

void Listener::run(Handles& handles, const std::function<bool()>& should_stop) {
  std::list<Peer> peers;
  while (!should_stop()) {
    pollfd waiting{descriptor_, POLLIN, 0};
    const bool has_client = poll(&waiting, 1, kTickMilliseconds) > 0;
    peers.remove_if([](const Peer& peer) { return peer.has_ended(); });
    for (const Peer& peer : peers) {
      if (peer.is_overdue()) peer.hang_up();
    }
    try {
      if (has_client) accept_one(peers, handles);
    } catch (...) {
      rules_.log(LogLevel::warn, current_error().what());
      // Without descriptors or threads, the next try would fail at once.
      poll(nullptr, 0, kTickMilliseconds);
    }
  }
  for (const Peer& peer : peers) peer.hang_up();
}

void Listener::accept_one(std::list<Peer>& peers, Handles& handles) {
  SocketAddress from;
  const int accepted = accept4(descriptor_, from.get(), &from.size, SOCK_CLOEXEC);
  if (accepted < 0 && (errno == EAGAIN || errno == ECONNABORTED)) return;
  if (accepted < 0) throw_errno("accept", "a connection");
  std::shared_ptr<Peer::Socket> socket =
      tls_ ? tls_->createSocket(accepted) : std::make_shared<Peer::Socket>(accepted);
  turn_on(accepted, IPPROTO_TCP, TCP_NODELAY);
  turn_on(accepted, SOL_SOCKET, SO_KEEPALIVE);
  if (peers.size() >= most_connections_) {
    // The oldest stranger makes room, so that silent ones cannot keep the users out.
    const auto stranger = std::ranges::find(peers, false, &Peer::has_logged_in);
    if (stranger == peers.end()) {
      return rules_.log(LogLevel::warn,
                        fmt::format("{} was refused: the server has {} connections; raise {}",
                                    from.text(), peers.size(), kServerConnections.key));
    }
    peers.erase(stranger);
  }
  peers.emplace_back(std::move(socket), from.text(), rules_, handles);
}

}  // namespace faro::cli
