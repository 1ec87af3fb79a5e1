// Finds the three longest visits to a web site from each country.
//
// Usage: sessions CLICKS USERS OUT
//
// CLICKS has gzipped CSV files of user, time and page, in folders such as day=2024-03-01. USERS is
// a CSV file of user and country. OUT gets Parquet, in a folder for each country.

#include <faro/sql.h>

namespace {

using namespace faro::sql;
using namespace std::chrono_literals;

// A session ends after half an hour without a click, and may go on past midnight.
DataFrame sessions_of(const DataFrame& clicks) {
  const WindowSpec by_time = Window::partition_by("user").order_by("time");
  const Column starts = when(col("time") <= lag("time").over(by_time) + 30min, 0).otherwise(1);
  return clicks.with_column("starts", starts)
      .with_column("session", sum("starts").over(by_time))
      .group_by("user", "session")
      .agg(min("day").as("day"), min("time").as("start"), count("*").as("clicks"),
           (unix_timestamp(max("time")) - unix_timestamp(min("time"))).as("seconds"));
}

void save_longest(faro::Context& sc) {
  const std::vector<std::string>& paths = sc.arguments();
  if (paths.size() != 3) throw std::invalid_argument("usage: sessions CLICKS USERS OUT");
  const Session spark(sc);
  const DataFrameReader csv = spark.read().format("csv").option("header", true);
  const DataFrame clicks = csv.schema("user INT, time TIMESTAMP, page STRING").load(paths[0]);
  const DataFrame users = csv.schema("user INT, country STRING").load(paths[1]);

  const WindowSpec by_length =
      Window::partition_by("country").order_by(desc("seconds"), "start", "user");
  sessions_of(clicks)
      .join(users, "user", "left")
      .with_column("place", row_number().over(by_length))
      .filter(col("place") <= 3)
      .select("country", "place", "user", "day", "start", "seconds", "clicks")
      .write()
      .partition_by("country")
      .sort_by("place")
      .parquet(paths[2]);

  spark.read().parquet(paths[2]).order_by("country", "place").show();
}

}  // namespace

int main(int argc, char** argv) { return faro::run(argc, argv, save_longest); }
