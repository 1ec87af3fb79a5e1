#include <gtest/gtest.h>

#include <filesystem>

#include "faro/base/bytes.h"
#include "hive_client.h"
#include "support/eventually.h"

namespace faro::test {
namespace {

using namespace thrift;
using Lines = Client::Lines;

constexpr int kRunning = 1;
constexpr int kCancelled = 3;
constexpr int kFailed = 5;
constexpr int kPending = 7;
constexpr int kTimedOut = 8;

testing::AssertionResult has_text(const std::string& whole, std::string_view part) {
  if (whole.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << whole << "\" lacks " << part;
}

std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

std::string limit(const std::string& setting) { return "spark.faro.sql.server." + setting; }

TEST(SqlServer, SendsEachTypeAsSparkDoes) {
  const TempDir folder;
  const Server server(folder);
  const Client client(server);
  const std::string operation = client.start_async(
      "SELECT true AS a, -1Y, -2S, -3, -4L, 0.1F, 1e10, 'é', TIMESTAMP '2024-01-02 03:04:05.5', "
      "X'00FF', array('a', NULL), map(2, 1e10, 1, NULL), named_struct('d', DATE '2024-01-02'), "
      "-0.50, NULL, DATE '0001-01-01', INTERVAL '-1-2' YEAR TO MONTH, INTERVAL 25 HOURS, "
      "CAST(NULL AS INT)");
  const Value schema = client.call("GetResultSetMetadata", operation)[2][1];
  std::string types;
  for (const Value& column : schema.items) types += column[2][1].items[0][1][1].text + " ";
  EXPECT_EQ(types, "0 1 2 3 4 5 6 7 8 9 10 11 12 15 16 17 20 21 3 ");
  EXPECT_EQ(schema.items[0][1].text, "a");
  const std::vector<Value>& decimal = schema.items[13][2][1].items[0][1][2][1].items;
  EXPECT_EQ(decimal[0].text + decimal[1][1].text + decimal[2].text + decimal[3][1].text,
            "precision2scale2");
  EXPECT_EQ(
      client.fetch(operation),
      Lines{"1|-1|-2|-3|-4|0.1|10000000000|é|2024-01-02 03:04:05.5|" + std::string("\0\xff", 2) +
            R"(|["a",null]|{1:null,2:1.0E10}|{"d":2024-01-02}|-0.50|NULL|0001-01-01|-1-2|)"
            "1 01:00:00.000000000|NULL"});
  EXPECT_EQ(client.fetch(operation), Lines{});

  const std::string failing = client.start_async("SELECT nope");
  EXPECT_TRUE(has_text(refusal_of([&] { client.fetch(failing); }), "42000"));
  EXPECT_EQ(client.state(failing), kFailed);
  EXPECT_TRUE(has_text(refusal_of([&] { client.run("SELECT nope"); }), "nope"));
  EXPECT_TRUE(has_text(refusal_of([&] { client.call("GetLog", failing); }), "no call"));
}

TEST(SqlServer, SessionsShareTablesButNotTemporaryViews) {
  const TempDir folder;
  const Server server(folder);
  const Client ann(server);
  for (const char* statement :
       {"CREATE DATABASE shop", "CREATE TABLE shop.a_b (n INT COMMENT 'how many', p DECIMAL(5,2))",
        "INSERT INTO shop.a_b VALUES (1, 2)", "CREATE VIEW shop.axb AS SELECT 1 AS one",
        "CREATE TEMP VIEW mine AS SELECT 'ann' AS who"})
    EXPECT_EQ(ann.run(statement), Lines{});
  const Client bob(server, map_of_one(4, "use:database", "shop"));
  EXPECT_EQ(bob.run("SELECT * FROM a_b"), Lines{"1|2.00"});
  EXPECT_TRUE(has_text(refusal_of([&] { bob.run("SELECT * FROM mine"); }), "mine"));
  const Client eve(server, map_of_one(4, "set:hiveconf:spark.sql.session.timeZone", "UTC"));
  const std::string epoch = "SELECT TIMESTAMP '1970-01-01 00:00:00Z'";
  EXPECT_EQ(eve.run(epoch), Lines{"1970-01-01 00:00:00"});
  EXPECT_EQ(ann.run(epoch), Lines{"1970-01-01 05:30:00"});

  const auto listed = [&](const char* method, const std::string& fields, std::size_t columns) {
    std::string cells;
    for (const std::string& line : ann.fetch(ann.start(method, fields))) {
      std::size_t end = 0;
      for (std::size_t i = 0; i < columns; ++i) end = (line + '|').find('|', end) + 1;
      cells += line.substr(0, end - 1) + ";";
    }
    return cells;
  };
  EXPECT_EQ(listed("GetSchemas", "", 1), "default;shop;global_temp;");
  EXPECT_EQ(listed("GetSchemas", text(3, "%O_"), 1), "shop;");
  EXPECT_EQ(listed("GetTables", "", 4), "|shop|a_b|TABLE;|shop|axb|VIEW;||mine|VIEW;");
  EXPECT_EQ(listed("GetTables", text(4, "a\\_%"), 3), "|shop|a_b;");
  EXPECT_EQ(listed("GetTables", text(4, "a_b") + list_of_one(5, "VIEW"), 3), "|shop|axb;");
  EXPECT_EQ(listed("GetTableTypes", "", 1), "TABLE;VIEW;");
  EXPECT_EQ(listed("GetColumns", text(3, "shop") + text(4, "a\\_b"), 12),
            "NULL|shop|a_b|n|4|INT|4|NULL|0|10|1|how many;"
            "NULL|shop|a_b|p|3|DECIMAL(5,2)|5|NULL|2|10|1|;");
  EXPECT_TRUE(has_text(listed("GetTypeInfo", "", 3), ";BIGINT|-5|19;"));
  EXPECT_EQ(listed("GetFunctions", text(4, "concat\\_%"), 3), "NULL|default|concat_ws;");
  for (const char* method : {"GetCatalogs", "GetPrimaryKeys", "GetCrossReference"})
    EXPECT_EQ(listed(method, "", 1), "");
  EXPECT_EQ(ann.call("GetInfo", ann.session + i32(2, 17))[2][1].text, "Spark SQL");
}

class SqlServerOn : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, SqlServerOn, testing::Values("local[2]", "local-cluster[2,1,512]"));

TEST_P(SqlServerOn, AMillionRowsWaitOnDiskAndHoldUpNobody) {
  const TempDir folder;
  const Server server(folder,
                      {std::string("spark.master=") + GetParam(), limit("maxResultSize=120m")});
  const Client client(server);
  const auto rows = [](int count) {
    return "SELECT a, repeat('x', 100) FROM range(" + std::to_string(count) + ") t(a)";
  };
  client.run(rows(5000));
  const std::size_t before = server.peak_memory();
  const std::string operation = client.start_async(rows(1'000'000));
  const std::string padding = "|" + std::string(100, 'x');
  EXPECT_EQ(client.fetch(operation, 2), (Lines{"0" + padding, "1" + padding}));
  client.start_async(rows(50'000));
  EXPECT_EQ(Client(server).run("SELECT 1"), Lines{"1"});
  EXPECT_TRUE(has_text(refusal_of([&] { client.run(rows(200'000)); }), "maxResultSize"));
  int next = 2;
  for (Lines page; !(page = client.fetch(operation, 1'000'000)).empty();) {
    for (const std::string& line : page) ASSERT_EQ(line, std::to_string(next++) + padding);
  }
  EXPECT_EQ(next, 1'000'000);
  EXPECT_EQ(client.fetch(operation, 1, 1), Lines{"999999" + padding});
  EXPECT_EQ(client.fetch(operation, 1, 4), Lines{"0" + padding});
#ifndef __SANITIZE_ADDRESS__
  EXPECT_LT(server.peak_memory() - before, 48 * kMiB);
#else
  static_cast<void>(before);  // ASan holds on to what is freed.
#endif
}

TEST_P(SqlServerOn, CancelsOnlyTheStatementThatIsMeant) {
  const TempDir folder;
  Server server(folder, {std::string("spark.master=") + GetParam()});
  const Client ann(server);
  const Client bob(server);
  const auto started = [](const Client& client) {
    const std::string operation = client.start_async(kEndlessQuery);
    EXPECT_TRUE(eventually([&] { return client.state(operation) == kRunning; }));
    return operation;
  };
  const std::string anns = started(ann);
  const std::string bobs = started(bob);
  const std::string dropped = ann.start_async("CREATE TEMP VIEW v AS SELECT 1 AS a");
  const std::string waiting = ann.start_async("CREATE TEMP VIEW v AS SELECT 2 AS a");
  EXPECT_EQ(ann.state(waiting), kPending);
  ann.call("CancelOperation", dropped);
  bob.call("CancelOperation", anns);
  EXPECT_TRUE(eventually([&] { return ann.state(anns) == kCancelled; }));
  EXPECT_EQ(bob.state(bobs), kRunning);
  bob.call("CloseOperation", bobs);
  EXPECT_EQ(ann.run("SELECT * FROM v"), Lines{"2"});

  const std::string late = bob.start_async(kEndlessQuery, 1);
  EXPECT_TRUE(eventually([&] { return bob.state(late) == kTimedOut; }));
  started(bob);
  EXPECT_EQ(server.stop(), 0) << server.log();
  EXPECT_TRUE(std::filesystem::is_empty(folder / "scratch"));
}

TEST(SqlServer, RefusesStrangersWhileASessionGoesOn) {
  const TempDir folder;
  const Server server(folder, {limit("maxRequestSize=1k"), "spark.log.level=ALL"});
  const Client client(server);
  const std::string plain = '\1' + sized("PLAIN");
  for (const auto& [bytes, reason] :
       std::map<std::string, std::string>{{login("open-sesam"), "password is wrong"},
                                          {login(""), "password is wrong"},
                                          {plain + '\2' + sized(kPassword), "password is wrong"},
                                          {'\1' + sized("GSSAPI"), "PLAIN"},
                                          {plain + "\2\x7f\xff\xff\xff", "more than 4 KiB"},
                                          {call("OpenSession", i32(1, 9)), "expects a login"},
                                          {"GET / HTTP/1.1\r\n\r\n", "expects a login"}}) {
    const Wire stranger(server);
    stranger.send(bytes);
    const std::string answer = stranger.receive();
    EXPECT_TRUE(answer.starts_with('\3') && has_text(answer, reason)) << answer;
  }
  for (const std::string& junk :
       {sized("junk"), sized(""), big_endian(-1, 4),
        call("GetTables", field(15, 5, '\x0b' + big_endian(INT32_MAX, 4)))}) {
    const Client user(server);
    user.send(junk);
    EXPECT_EQ(user.receive(), "");
  }
  EXPECT_TRUE(has_text(refusal_of([&] { client.run("SELECT 1" + std::string(5000, ' ')); }),
                       "maxRequestSize"));
  EXPECT_EQ(client.run("SELECT 1"), Lines{"1"});
  EXPECT_TRUE(has_text(server.log(), "was refused: the password is wrong"));
  EXPECT_FALSE(has_text(server.log(), "sesam"));
}

TEST(SqlServer, KeepsToItsLimitsAndEndsASessionWithItsConnection) {
  const TempDir folder;
  const Server server(folder, {"spark.master=local[1]", limit("maxConnections=2"),
                               limit("maxSessions=2"), limit("maxOperations=2")});
  const Client ann(server);
  const Wire silent(server);
  std::optional<Client> bob(server);
  EXPECT_EQ(silent.receive(), "");
  EXPECT_EQ(Wire(server).receive(), "");
  const auto open = [&] { ann.call("OpenSession", i32(1, 9)); };
  EXPECT_TRUE(has_text(refusal_of(open), "maxSessions"));
  const std::string bobs = bob->start_async("SELECT 1");
  bob->send(call("ExecuteStatement", bob->session + text(2, kEndlessQuery)));
  bob.reset();
  EXPECT_TRUE(eventually([&] { return has_text(refusal_of([&] { ann.state(bobs); }), "closed"); }));
  open();
  EXPECT_EQ(ann.fetch(ann.start_async("SELECT 1")), Lines{"1"});
  ann.start_async("SELECT 2");
  EXPECT_TRUE(has_text(refusal_of([&] { ann.run("SELECT 3"); }), "maxOperations"));
}

TEST(SqlServer, HangsUpOnClientsThatStall) {
  const TempDir folder;
  {
    const Server server(folder, {limit("stallTimeout=1s")});
    const Client idle(server);
    const Client halting(server);
    const Wire silent(server);
    halting.send(big_endian(100, 4) + "half");
    EXPECT_EQ(silent.receive() + halting.receive(), "");
    EXPECT_EQ(idle.run("SELECT 1"), Lines{"1"});
  }
  const Server server(folder, {limit("idleTimeout=1s")});
  EXPECT_EQ(Client(server).receive(), "");
}

TEST(SqlServer, StartsOnlyWithAPasswordAndLeavesLoopbackOnlyWithTls) {
  const TempDir folder;
  const std::string password = "--conf=" + limit("password.file=");
  const std::string good = password + folder.write("good", "x");
  for (const auto& [options, reason] : std::map<Lines, std::string>{
           {{"--port=0"}, "needs a password"},
           {{"--port=0", password + folder.write("empty", "\n")}, "a file with a password"},
           {{"--port=0", good, "--host=0.0.0.0"}, "is not loopback"},
           {{"--port=0", good, "--conf=" + limit("tls.key.file=") + folder / "good"}, "PEM"},
           {{"--port=65536", good}, "--port"}}) {
    // With no master, a server that missed the fault would still end before it served anybody.
    Lines arguments{"sql-server", "--master=none"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Outcome outcome = run_faro(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(has_text(outcome.err, reason));
  }
}

}  // namespace
}  // namespace faro::test
