#include "random_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "run/run.h"
#include "session/load.h"

namespace faro::sql {
namespace {

// Every relation has the columns k INTEGER, n BIGINT, d DOUBLE, s VARCHAR and m DECIMAL(18, 2), so
// any step can follow any other. The doubles are quarters, whose sums do not depend on their order.
std::string rows_sql(int seed, int rows) {
  return fmt::format(R"(
    SELECT CASE WHEN h % 10 < 3 THEN 7 WHEN h % 10 > 3 THEN (h // 10 % 40)::INTEGER - 5 END AS k,
           CASE WHEN h // 7 % 9 > 0 THEN (h // 1000 % 60)::BIGINT - 10 END AS n,
           CASE h // 11 % 16 WHEN 0 THEN NULL WHEN 1 THEN 'nan'::DOUBLE WHEN 2 THEN '-0.0'::DOUBLE
                WHEN 3 THEN 0 ELSE (h // 13 % 30)::DOUBLE / 4 - 2 END AS d,
           CASE h // 17 % 8 WHEN 0 THEN NULL WHEN 1 THEN ''
                WHEN 2 THEN 'a text that is not inlined ' || h % 5 ELSE 'é' || h // 19 % 12 END AS s,
           CASE WHEN h // 23 % 11 > 0 THEN (h // 29 % 50) * 0.5 END::DECIMAL(18, 2) AS m
    FROM (SELECT hash(range + {} * 1000) AS h FROM range({})))",
                     seed, rows);
}

class QueryMaker {
 public:
  explicit QueryMaker(std::uint64_t seed) : random_(seed) {}

  RandomQuery make() {
    const std::string rows = relation(1 + below(3)).sql;
    if (below(3) > 0) return {"FROM " + rows};
    return {fmt::format("FROM {} ORDER BY {}", rows, total_order()), true};
  }

 private:
  struct Relation {
    std::string sql;
    std::uint64_t most_rows;
  };

  std::size_t below(std::size_t end) { return random_() % end; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string key() { return pick({"k", "k", "n", "d", "s", "m", "k % 3", "k, s", "n, d"}); }

  std::string total_order() {
    std::vector<std::string> names{"k", "n", "d", "s", "m"};
    std::string order;
    while (!names.empty()) {
      std::swap(names[below(names.size())], names.back());
      order += (order.empty() ? "" : ", ") + names.back();
      order += pick({"", " DESC", " NULLS FIRST", " DESC NULLS FIRST"});
      names.pop_back();
    }
    return order;
  }

  std::string join_condition() {
    std::string condition = pick({"l.k = r.k", "l.k = r.k", "l.k = r.n", "l.d = r.d", "l.s = r.s",
                                  "l.m = r.k", "l.n IS NOT DISTINCT FROM r.n", "l.k + 1 = r.k",
                                  "l.k = r.k AND l.s = r.s", "l.n > r.n + 40", "l.d = r.m"});
    return condition + pick({"", "", "", " AND l.n <> r.n", " AND r.d < l.d"});
  }

  static Relation typed(const std::string& select, std::uint64_t most_rows) {
    return {fmt::format("(SELECT k::INTEGER AS k, n::BIGINT AS n, d::DOUBLE AS d, s::VARCHAR AS s, "
                        "m::DECIMAL(18, 2) AS m FROM ({}) AS t(k, n, d, s, m))",
                        select),
            most_rows};
  }

  Relation relation(std::size_t depth) {
    if (depth == 0)
      return {pick({"files", "files", "one_file", "folders", "own", "stored", "stored", "nothing"}),
              200};
    const Relation input = relation(depth - 1);
    if (below(2) == 0) return of_two(input, relation(below(depth)));
    return typed(fmt::format(fmt::runtime(step_of_one()), input.sql), 4 * input.most_rows);
  }

  // A SELECT with {0} for its input.
  std::string step_of_one() {
    const std::string by = key();
    switch (below(9)) {
      case 0:
        return "FROM {0} WHERE " +
               pick({"k > 3", "k = 7", "s LIKE 'é1%'", "d > 1", "n IS NULL", "k > 1000"});
      case 1:
        return "SELECT min(k), sum(n), sum(d), max(s), sum(m) FROM {0} GROUP BY " + by +
               pick({"", " HAVING count(*) > 2"});
      case 2:
        // A later sum of thirds would round otherwise in another order.
        return "SELECT k, count(n), floor(avg(n) * 1024) / 1024, s, max(m) FROM {0} GROUP BY " +
               pick({"k, s", "ROLLUP (k, s)", "CUBE (k, s)", "k, ROLLUP (s)",
                     "GROUPING SETS ((k), (s), ())"});
      case 3:
        return "SELECT count(DISTINCT s), count(*) FILTER (d > 0), median(n), "
               "md5(string_agg(s, '' ORDER BY s)), min(m) FROM {0} " +
               (below(3) > 0 ? "GROUP BY " + by : "");
      case 4: return "SELECT count(*), max(n), min(d), min(s), sum(m) FROM {0}";
      case 5:
        return fmt::format(
            "SELECT k, rank() OVER (PARTITION BY {} ORDER BY n), d, s, sum(m) OVER ({}) FROM {{0}}",
            by, below(3) > 0 ? "PARTITION BY " + by + " ORDER BY d" : "ORDER BY k");
      case 6:
        return below(2) == 0
                   ? "SELECT DISTINCT k, n % 3, d, s[:1], 1 FROM {0}"
                   : "SELECT DISTINCT ON (" + by + ") * FROM {0} ORDER BY " + total_order();
      case 7: {
        const std::string order = total_order();
        return "FROM {0} ORDER BY " + order +
               pick({" LIMIT 20", " LIMIT 5 OFFSET 30", " OFFSET 9"});
      }
      default: return "SELECT k, x, d, s, m FROM {0}, unnest([n, k]) AS u(x)";
    }
  }

  Relation of_two(const Relation& l, const Relation& r) {
    constexpr std::uint64_t kMostPairs = 200'000;
    const std::uint64_t pairs = l.most_rows * r.most_rows;
    const std::string on = join_condition();
    const auto with_both = [&](const std::string& select, std::uint64_t most_rows) {
      return typed(fmt::format(fmt::runtime(select), l.sql, r.sql), most_rows);
    };
    if (pairs <= kMostPairs && below(2) == 0) {
      return with_both("SELECT l.k, r.n, l.d, r.s, l.m FROM {0} l " +
                           pick({"", "", "LEFT", "RIGHT", "FULL"}) + " JOIN {1} r ON " + on,
                       pairs / 8);
    }
    const std::string column = pick({"k", "n", "d", "s"});
    switch (below(7)) {
      case 0:
        return with_both("FROM {0} l " + pick({"SEMI", "ANTI"}) + " JOIN {1} r ON " + on,
                         l.most_rows);
      case 1:
        return with_both(
            "FROM {0} l WHERE " + pick({"", "NOT "}) + "EXISTS (FROM {1} r WHERE " + on + ")",
            l.most_rows);
      case 2:
        return with_both(
            fmt::format("SELECT k, {0} IN (SELECT {0} FROM {{1}} {1}), d, s, m FROM {{0}}", column,
                        pick({"", "WHERE k > 20 AND n > 0 AND d < 9"})),
            l.most_rows);
      case 3:
        return with_both(
            "SELECT k, (SELECT count(*) FROM {1} r WHERE " + on + "), d, s, m FROM {0} l",
            l.most_rows);
      case 4:
        return with_both(
            "WITH c AS MATERIALIZED (SELECT k, max(n) AS n FROM {1} GROUP BY k) "
            "SELECT l.k, a.n + b.n, d, s, m FROM {0} l LEFT JOIN c a USING (k) JOIN c b ON b.k = "
            "l.n",
            l.most_rows);
      default:
        return with_both("SELECT k, n % 2, 0, s, 0 FROM {0} " +
                             pick({"UNION", "UNION ALL", "UNION ALL", "EXCEPT", "EXCEPT ALL",
                                   "INTERSECT", "INTERSECT ALL"}) +
                             " SELECT k, n % 2, 0, s, 0 FROM {1}",
                         l.most_rows + r.most_rows);
    }
  }

  std::mt19937_64 random_;
};

}  // namespace

void make_random_tables(SessionState& session, const std::string& folder) {
  Connection& connection = session.connection();
  const auto save = [&](const char* name, int seed, int rows, const char* options = "") {
    connection.run(fmt::format("COPY ({}) TO '{}/{}' (FORMAT parquet{})", rows_sql(seed, rows),
                               folder, name, options));
  };
  save("part0.parquet", 1, 90);
  save("part1.parquet", 2, 0);
  save("part2.parquet", 3, 10);
  save("part3.parquet", 4, 100);
  save("one.parquet", 5, 60);
  connection.run(fmt::format(
      "COPY (SELECT *, k % 2 AS odd FROM ({})) TO '{}/folders' (FORMAT parquet, PARTITION_BY odd)",
      rows_sql(6, 200), folder));
  session.set_view("files", {fmt::format("FROM '{}/part*.parquet'", folder), {}});
  session.set_view("one_file", load_files(session, {.paths = {folder + "/one.parquet"}}));
  session.set_view("nothing", {fmt::format("FROM '{}/part1.parquet'", folder), {}});
  Query folders = load_files(session, {.paths = {folder + "/folders"}});
  folders.text = "SELECT k, n, d, s, m FROM (" + folders.text + ")";
  session.set_view("folders", folders);
  connection.run("CREATE TABLE own AS " + rows_sql(7, 30));
  session.set_view("stored", repartition(session, {rows_sql(8, 200), {}}, 5, {}));
}

RandomQuery random_query(std::uint64_t seed) { return QueryMaker(seed).make(); }

}  // namespace faro::sql
