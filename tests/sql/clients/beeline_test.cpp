// Spark's own beeline, which is Hive's JDBC driver with a command line.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>

#include "hive_client.h"
#include "support/eventually.h"

namespace faro::test {
namespace {

std::vector<std::string> beeline(const TempDir& home, const std::string& script) {
  return {"env",
          "SPARK_BEELINE_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.home=" + home.path(),
          std::getenv("SPARK_HOME") + std::string("/bin/beeline"),
          "--force=true",
          "--outputformat=csv2",
          "-f",
          home.write("script.sql", script)};
}

std::string connection(const Server& server, const std::string& options, const char* password) {
  return fmt::format("!connect jdbc:hive2://127.0.0.1:{}/default{} ann {}\n", server.port(),
                     options, password);
}

// Whether the latest statement has been asked about so often that it is the endless one.
bool is_waiting(const std::string& log) {
  int asked = 0;
  for (std::size_t at = log.rfind("ExecuteStatement");
       (at = log.find("GetOperationStatus", at)) != std::string::npos; ++at)
    ++asked;
  return asked > 1;
}

void expect_lines(const Outcome& outcome, const std::vector<std::string>& lines) {
  const std::string all = outcome.out + outcome.err;
  for (const std::string& line : lines)
    EXPECT_NE(all.find(line), std::string::npos) << line << " is not in\n" << all;
}

TEST(Beeline, FillsATableCancelsAQueryAndFindsTheTableAfterARestart) {
  if (std::getenv("SPARK_HOME") == nullptr) GTEST_SKIP() << "SPARK_HOME is not set";
  const TempDir folder;
  std::optional<Server> server(std::in_place, folder, Client::Lines{"spark.log.level=DEBUG"});
  Process first(beeline(
      folder,
      connection(*server, "", kPassword) +
          "CREATE TABLE items (name STRING, price DECIMAL(5,2), day DATE, tags ARRAY<INT>);\n"
          "INSERT INTO items VALUES ('tea', 3.5, DATE '2024-01-02', array(1)), "
          "('jam', NULL, NULL, NULL);\n"
          "SELECT * FROM items ORDER BY name;\n!tables\n!columns items\n!typeinfo\n"
          "!primarykeys items\n" +
          kEndlessQuery + ";\nSELECT count(*) + 40 AS n FROM items;\n"));
  ASSERT_TRUE(eventually([&] {
    const std::string log = server->log();
    const std::size_t last_listing = log.find("GetPrimaryKeys");
    return last_listing != std::string::npos && is_waiting(log.substr(last_listing));
  })) << server->log();
  kill(first.id(), SIGINT);
  expect_lines(first.wait(),
               {"Connected to: Spark SQL", "jam,NULL,NULL,NULL\ntea,3.50,2024-01-02,[1]\n",
                ",default,items,TABLE", "default,items,day,91,DATE", "BIGINT,-5,19",
                "Query was cancelled", "n\n42\n"});
  ASSERT_EQ(server->stop(), 0);

  const std::string make_keys =
      "cd \"$0\" && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
      "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem && "
      "openssl pkcs12 -export -in cert.pem -inkey key.pem -passout pass:trusted -out trust.p12";
  ASSERT_EQ(run({"sh", "-c", make_keys, folder.path()}).status, 0);
  server.emplace(folder,
                 Client::Lines{"spark.faro.sql.server.tls.certificate.file=" + folder / "cert.pem",
                               "spark.faro.sql.server.tls.key.file=" + folder / "key.pem"});
  EXPECT_ANY_THROW(Client{*server});
  const std::string tls =
      ";ssl=true;trustStorePassword=trusted;sslTrustStore=" + folder / "trust.p12";
  expect_lines(
      run(beeline(folder, connection(*server, tls, "wrong") + connection(*server, tls, kPassword) +
                              "SELECT max(name) AS last FROM items;\n")),
      {"the password is wrong", "last\ntea\n"});
  EXPECT_EQ(server->stop(), 0);
}

}  // namespace
}  // namespace faro::test
