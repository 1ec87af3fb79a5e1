#include "hive_client.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <fstream>
#include <sstream>

#include "faro/base/detail/byte_cursor.h"
#include "support/eventually.h"
#include "support/paths.h"

namespace faro::test {
namespace {

std::int64_t take_number(ByteCursor& in, std::size_t size) {
  std::uint64_t bits = 0;
  for (const std::uint8_t byte : in.take(size)) bits = bits << 8 | byte;
  return static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

Value take_value(ByteCursor& in, std::int64_t type) {
  static const std::map<std::int64_t, std::size_t> kSizes{{2, 1}, {3, 1}, {6, 2}, {8, 4}, {10, 8}};
  if (kSizes.contains(type)) return {std::to_string(take_number(in, kSizes.at(type)))};
  if (type == 4) return {fmt::format("{}", std::bit_cast<double>(take_number(in, 8)))};
  if (type == 11) return {std::string(as_text(in.take(take_number(in, 4))))};
  Value value;
  if (type == 12) {
    while (const std::int64_t inner = take_number(in, 1)) {
      const auto id = static_cast<int>(take_number(in, 2));
      value.fields[id] = take_value(in, inner);
    }
    return value;
  }
  std::vector<std::int64_t> types{take_number(in, 1)};
  if (type == 13) types.push_back(take_number(in, 1));
  for (std::int64_t count = take_number(in, 4); count > 0; --count) {
    for (const std::int64_t inner : types) value.items.push_back(take_value(in, inner));
  }
  return value;
}

std::string handle_field(const Value& handle) {
  using namespace thrift;
  return record(1, record(1, text(1, handle[1][1].text) + text(2, handle[1][2].text)));
}

}  // namespace

std::string file_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Server::Server(const TempDir& folder, const std::vector<std::string>& settings)
    : log_(folder.write("log", "")) {
  std::vector<std::string> command{"sh",
                                   "-c",
                                   R"(exec "$@" >>"$0" 2>&1)",
                                   log_,
                                   build_path("bin/faro"),
                                   "sql-server",
                                   "--port=0",
                                   "--conf=spark.master=local[2]",
                                   "--conf=spark.sql.session.timeZone=Asia/Kolkata",
                                   "--conf=spark.sql.warehouse.dir=" + folder / "warehouse",
                                   "--conf=spark.local.dir=" + folder / "scratch",
                                   "--conf=spark.faro.sql.server.password.file=" +
                                       folder.write("password", kPassword + std::string("\n"))};
  for (const std::string& setting : settings) command.push_back("--conf=" + setting);
  process_.emplace(command);
  eventually([&] { return log().find('\n') != std::string::npos; });
  const std::string before = "listening on 127.0.0.1:";
  if (log().find(before) == std::string::npos) throw std::runtime_error(log());
  port_ = std::stoi(log().substr(log().find(before) + before.size()));
}

std::size_t Server::peak_memory() const {
  const std::string status = file_text(fmt::format("/proc/{}/status", process_->id()));
  return std::stoul(status.substr(status.find("VmHWM:") + 6)) * kKiB;
}

int Server::stop() {
  kill(process_->id(), SIGTERM);
  return process_->wait().status;
}

Wire::Wire(const Server& server) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      AF_INET, htons(static_cast<std::uint16_t>(server.port())), {htonl(INADDR_LOOPBACK)}};
  const timeval patience{.tv_sec = 120};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw_errno("connect to", "the server");
}

Wire::~Wire() { close(socket_); }

void Wire::send(std::string_view bytes) const {
  ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string Wire::receive(std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t received = recv(socket_, bytes.data(), size, MSG_WAITALL);
  if (received < 0 && errno == EAGAIN) throw std::runtime_error("the server is silent");
  return bytes.substr(0, std::max<ssize_t>(received, 0));
}

Client::Client(const Server& server, const std::string& open_fields) : Wire(server) {
  send(thrift::login(kPassword));
  if (receive(5) != '\5' + thrift::sized("")) throw std::runtime_error("the login has failed");
  session = handle_field(call("OpenSession", thrift::i32(1, 9) + open_fields)[3]);
}

Value Client::call(std::string_view method, const std::string& fields) const {
  send(thrift::call(method, fields));
  const std::string size = receive(4);
  if (size.empty()) throw std::runtime_error("the server has hung up");
  const std::string frame = receive(load_be<std::uint32_t>(size.data()));
  ByteCursor in(as_bytes(frame), "an answer is cut short");
  const bool is_refusal = (take_number(in, 4) & 0xff) == 3;
  if (take_value(in, 11).text != method || take_number(in, 4) != 7)
    throw std::runtime_error("the answer is to another call");
  const Value answer = take_value(in, 12);
  if (is_refusal) throw std::runtime_error(answer[1].text);
  const Value& status = answer[0][1];
  if (status[1].text != "0") throw std::runtime_error(status[3].text + " " + status[5].text);
  return answer[0];
}

std::string Client::start(std::string_view method, const std::string& fields) const {
  return handle_field(call(method, session + fields)[2]);
}

std::string Client::start_async(std::string_view statement, int timeout) const {
  using namespace thrift;
  return start("ExecuteStatement", text(2, statement) + flag(4, true) + i64(5, timeout));
}

int Client::state(const std::string& operation) const {
  return std::stoi(call("GetOperationStatus", operation)[2].text);
}

Client::Lines Client::fetch(const std::string& operation, int most, int orientation) const {
  const Value answer =
      call("FetchResults", operation + thrift::i32(2, orientation) + thrift::i64(3, most));
  Lines lines;
  for (const Value& either : answer[3][3].items) {
    const Value& column = either.fields.begin()->second;
    lines.resize(column[1].items.size());
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const bool is_null = (column[2].text.at(row / 8) >> row % 8 & 1) != 0;
      (lines[row] += is_null ? "NULL" : column[1].items[row].text) += '|';
    }
  }
  for (std::string& line : lines) line.pop_back();
  return lines;
}

Client::Lines Client::run(std::string_view statement) const {
  const std::string operation = start("ExecuteStatement", thrift::text(2, statement));
  Lines lines = fetch(operation);
  call("CloseOperation", operation);
  return lines;
}

}  // namespace faro::test
