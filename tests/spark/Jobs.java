import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Jobs whose answers are compared, each as a short text. */
final class Jobs {
  interface Job extends Function<App, String> {}

  /** Megabytes in each partition, so that a block has many streams. */
  static final Job WIDE = sql("SELECT /*+ REPARTITION(3, id) */ id, sha2(string(id), 256), "
      + "repeat('x', int(id % 90)) FROM range(0, 40000, 1, 2)");

  static final Job HUGE_ROWS = sql("SELECT /*+ REPARTITION(3, id) */ id, "
      + "repeat(md5(string(id)), if(id % 3 = 0, 150000, int(id % 2))) FROM range(0, 8, 1, 2)");

  static final Job GROUPED = app
      -> digest(pairs(app, 6000)
              .groupByKey(5)
              .mapValues(values -> {
                List<String> sorted = new ArrayList<>();
                values.forEach(sorted::add);
                sorted.sort(null);
                return sorted;
              })
              .collect());

  static final Job MANY_PARTITIONS =
      app -> digest(pairs(app, 6000).partitionBy(new HashPartitioner(230)).coalesce(2).collect());

  static final Job COMBINED =
      app -> digest(pairs(app, 6000).mapValues(String::length).reduceByKey(Integer::sum).collect());

  private Jobs() {}

  /** Writes the tables that `all` reads. */
  static void writeTables(SparkSession spark) {
    spark.range(0, 20000, 1, 3)
        .selectExpr("id", "int(id * id % 499) AS shop", "decimal(id % 977) / 4 AS price",
            "if(id % 11 = 0, NULL, concat('é😀', id % 5)) AS kind", "array(id, NULL) AS list",
            "named_struct('a', string(id), 'b', map(1, id)) AS nested")
        .write()
        .parquet("sales");
    spark.range(0, 400, 1, 2)
        .selectExpr("int(id) AS shop", "concat('city ', id % 23) AS city")
        .write()
        .json("shops");
    spark.range(0, 23, 1, 2)
        .selectExpr("concat('city ', id) AS city", "concat('a, ', id % 4) AS region")
        .write()
        .csv("cities");
  }

  static void readTables(SparkSession spark) {
    spark.read().parquet("sales").createOrReplaceTempView("sales");
    spark.read().schema("shop INT, city STRING").json("shops").createOrReplaceTempView("shops");
    spark.read()
        .schema("city STRING, region STRING")
        .csv("cities")
        .createOrReplaceTempView("cities");
  }

  /** Those that faro writes with Spark's default settings. */
  static Map<String, Job> all() {
    Map<String, Job> jobs = new LinkedHashMap<>();
    jobs.put("aggregate",
        sql("SELECT shop, kind, count(*), sum(price), count(DISTINCT id % 9) FROM sales GROUP BY "
            + "1, 2"));
    jobs.put("joins",
        sql("SELECT * FROM sales FULL JOIN shops USING (shop) FULL JOIN cities USING (city)"));
    jobs.put("window",
        sql("SELECT id, sum(price) OVER (PARTITION BY shop ORDER BY id), "
            + "rank() OVER (PARTITION BY kind ORDER BY price) FROM sales"));
    jobs.put("pivot",
        sql("SELECT * FROM (SELECT shop, shop % 3 AS rest, city FROM shops) "
            + "PIVOT (sum(shop) FOR rest IN (0, 1, 2))"));
    jobs.put("sort", app -> {
      List<Row> rows = app.sql().sql("SELECT id FROM sales ORDER BY price, id").collectAsList();
      return rows.size() + " rows, in the order " + rows.toString().hashCode();
    });
    jobs.put("round robin", sql("SELECT /*+ REPARTITION(4) */ * FROM sales"));
    jobs.put("2,500 partitions",
        app
        -> digest(app.sql()
                .sql("SELECT /*+ REPARTITION(2500, id) */ id FROM range(0, 9000, 1, 2)")
                .javaRDD()
                .coalesce(2)
                .collect()));
    jobs.put("rows of no columns",
        app -> digest(app.sql().range(0, 30000, 1, 2).select().repartition(1).javaRDD().collect()));
    jobs.put("maps with no rows",
        sql("SELECT /*+ REPARTITION(3, id) */ * FROM range(0, 90, 1, 3) WHERE id = 40"));
    jobs.put("no rows at all",
        sql("SELECT /*+ REPARTITION(3, id) */ * FROM range(0, 90, 1, 3) WHERE id * id = 2"));
    // Their sizes go past that of a batch.
    jobs.put("rows around 64 KiB",
        sql("SELECT /*+ REPARTITION(3, id) */ id, repeat('y', int(65400 + id)) "
            + "FROM range(0, 200, 1, 2)"));
    jobs.put("huge rows", HUGE_ROWS);
    jobs.put("wide", WIDE);
    jobs.put("RDD groupByKey", GROUPED);
    jobs.put("RDD join", app -> digest(pairs(app, 3000).join(pairs(app, 200), 4).collect()));
    jobs.put("RDD sortByKey",
        app -> "" + pairs(app, 3000).sortByKey(false, 4).keys().collect().toString().hashCode());
    return jobs;
  }

  static JavaPairRDD<Integer, String> pairs(App app, int count) {
    return app.context.parallelize(IntStream.range(0, count).boxed().toList(), 3)
        .mapToPair(n -> new Tuple2<>(n % 701, n == 5 ? "z".repeat(3 << 20) : "é" + n));
  }

  static String digest(Dataset<Row> table) {
    return digest(table.collectAsList());
  }

  /** It is blind to their order. */
  static String digest(List<?> rows) {
    return rows.size() + " rows, hash " +
        rows.stream().map(Object::toString).sorted().toList().hashCode();
  }

  private static Job sql(String query) {
    return app -> digest(app.sql().sql(query));
  }
}
