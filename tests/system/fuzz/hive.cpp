// What a client sends to faro sql-server: the login, the calls, and patterns for names.

#ifdef FARO_HAS_SQL

#include <algorithm>

#include "cli/sql_server/calls.h"
#include "cli/sql_server/sasl.h"
#include "faro/base/detail/byte_cursor.h"
#include "server/listings.h"
#include "target.h"
#include "tests/sql/clients/thrift_bytes.h"

namespace faro::fuzz {
namespace {
namespace hive_target {

using namespace test::thrift;

class Recording final : public cli::Link {
 public:
  explicit Recording(ByteView input) : input_(input, "the connection has ended") {}

  void read(std::span<std::uint8_t> bytes) override {
    std::ranges::copy(input_.take(bytes.size()), bytes.begin());
  }
  void write(ByteView) override {}

 private:
  ByteCursor input_;
};

void check_pattern(std::string_view text) {
  std::string escaped;
  for (const char c : text) (escaped += '\\') += c;
  require(sql::matches_search_pattern('%' + escaped + '%', text), "an escaped text matches itself");
  const std::string_view name = text.substr(text.size() / 2);
  const std::string pattern(text.substr(0, text.size() / 2));
  require(!sql::matches_search_pattern(pattern, name) ||
              sql::matches_search_pattern('%' + pattern, name),
          "a wildcard may stand for nothing");
}

// No statement runs, since it could do anything to this machine's files.
void run(ByteView input) {
  check_pattern(as_text(input).substr(0, 200));
  Recording link(input);
  if (refuses([&] { cli::accept_login(link, cli::Password("pw")); })) return;
  require(as_text(input).find(std::string_view("\0pw", 3)) != std::string_view::npos,
          "only the password lets a client in");
  cli::Handles handles([](const auto&, const auto&) { return nullptr; }, 2);
  cli::Caller caller{handles, [] { return false; }};
  const cli::Message::Send send = [](ByteView frame) {
    require(load_be<std::uint32_t>(frame.data()) + 4 == frame.size(), "an answer is one frame");
  };
  refuses([&] {
    for (Buffer frame;;) {
      cli::read_frame(link, cli::read_frame_size(link), frame);
      cli::Message message(frame.view(), send);
      cli::answer_call(caller, message);
    }
  });
}

Inputs seeds() {
  const std::string id = record(1, record(1, text(1, "guid") + text(2, "secret")) + i32(2, 0));
  Inputs inputs{to_bytes(as_bytes("a%b_\\_*éaXbé_..é"))};
  for (const std::string& request :
       {call("OpenSession", i32(1, 9) + map_of_one(4, "set:hiveconf:a", "b")),
        call("GetInfo", id + i32(2, 17)),
        call("ExecuteStatement", id + text(2, "SELECT 1") + map_of_one(3, "a", "b") + i64(5, 1)),
        call("GetTables", id + text(4, "%") + list_of_one(5, "VIEW")),
        call("GetColumns", id + text(3, "a") + text(5, "b")),
        call("FetchResults", id + i32(2, 0) + i64(3, 10) + i16(4, 1)),
        call("GetOperationStatus", id + flag(2, true)), call("GetQueryId", id),
        call("CloseSession", id), call("Unknown", id)})
    inputs.push_back(to_bytes(as_bytes(login("pw") + request + request)));
  return inputs;
}

}  // namespace hive_target
}  // namespace

const Target kHive{"hive", hive_target::run, hive_target::seeds};

}  // namespace faro::fuzz

#endif
