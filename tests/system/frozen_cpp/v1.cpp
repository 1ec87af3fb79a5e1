// A program that is written against the C++ API of release 1.0, and never follows a later one. It
// calls each operator once, and exits with 1 at the first wrong result.
#include <faro/base/scratch.h>
#include <faro/faro.h>
#include <faro/serde/record.h>
#include <faro/serde/registrator.h>
#include <faro/serde/serialize.h>
#include <faro/serde/value.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

enum class Status : std::uint8_t { on_time, late };
FARO_ENUM(Status, "com.example.Status", on_time, late);

struct Flight {
  std::string origin;
  std::optional<std::int32_t> delay;
  Status status;
};
FARO_RECORD(Flight, faro::JvmClass("com.example.Flight").uid(42).is_final(), origin, delay, status);

template <>
struct faro::Describe<std::chrono::seconds> {
  using StandIn = std::int64_t;
  static StandIn to(const std::chrono::seconds& time) { return time.count(); }
  static std::chrono::seconds from(StandIn count) { return std::chrono::seconds(count); }
};

namespace {

using Number = std::int64_t;
using Numbers = std::vector<Number>;
using Pair = std::pair<Number, Number>;
using Pairs = std::vector<Pair>;
using Texts = std::vector<std::string>;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) throw std::runtime_error("wrong result in line " + std::to_string(where.line()));
}

template <class T>
auto sorted(const faro::Rdd<T>& rdd) {
  auto records = rdd.collect();
  std::sort(records.begin(), records.end());
  return records;
}

Number parity(Number n) { return n % 2; }
bool is_above(Number n, Number limit) { return n > limit; }

void transformations(const faro::Rdd<Number>& numbers) {
  expect(numbers.map([step = 10](Number n) { return n * step; }).first() == 10);
  expect(numbers.filter(faro::fn<is_above>, Number{2}).collect() == Numbers{3, 4});
  expect(numbers.filter(faro::with(faro::fn<is_above>, Number{3})).collect() == Numbers{4});
  expect(numbers.flat_map<Number>([](Number n, auto& emit) { emit(-n); }).min() == -4);
  expect(numbers.key_by(faro::fn<parity>).keys().collect() == Numbers{1, 0, 1, 0});
  const auto heads = [](auto& records, auto& emit) { emit(*records.begin()); };
  expect(numbers.map_partitions<Number>(heads).collect() == Numbers{1, 3});
  const auto indexes = [](auto index, auto&, auto& emit) { emit(Number{index}); };
  expect(numbers.map_partitions_with_index<Number>(indexes).collect() == Numbers{0, 1});
  expect(numbers.glom().collect() == std::vector<Numbers>{{1, 2}, {3, 4}});
  expect(numbers.union_with(numbers).distinct().count() == 4);
  expect(numbers.coalesce(1).num_partitions() == 1);
  expect(sorted(numbers.repartition(3)) == Numbers{1, 2, 3, 4});
  expect(numbers.cartesian(numbers).count() == 16);
  expect(numbers.zip(numbers).take(2) == Pairs{{1, 1}, {2, 2}});
  expect(numbers.zip_with_index().values().collect() == Numbers{0, 1, 2, 3});
  expect(numbers.sample(false, 1.0, 7).count() == 4);
  const auto halves = numbers.random_split({1, 1}, 7);
  expect(sorted(halves[0].union_with(halves[1])) == Numbers{1, 2, 3, 4});
  expect(numbers.take_sample(false, 3, 7).size() == 3);
  expect(numbers.sort_by(std::negate<Number>()).collect() == Numbers{4, 3, 2, 1});
  expect(numbers.group_by(faro::fn<parity>).count() == 2);
  const auto some = numbers.context().parallelize<Number>({2, 3, 9});
  expect(sorted(numbers.subtract(some)) == Numbers{1, 4});
  expect(sorted(numbers.intersection(some)) == Numbers{2, 3});
}

void by_key(const faro::Rdd<Pair>& pairs) {
  const Pairs sums{{1, 40}, {2, 20}};
  const std::plus<> add;
  expect(pairs.map_values(std::negate<Number>()).first() == Pair{1, -10});
  const auto tenth = [](Number value, auto& emit) { emit(value / 10); };
  expect(pairs.flat_map_values<Number>(tenth).first() == Pair{1, 1});
  expect(sorted(pairs.reduce_by_key(add, 3)) == sums);
  expect(sorted(pairs.fold_by_key(0, add)) == sums);
  expect(sorted(pairs.aggregate_by_key(Number{0}, add, add)) == sums);
  expect(sorted(pairs.combine_by_key([](Number value) { return value; }, add, add)) == sums);
  expect(pairs.sort_by_key(false).keys().collect() == Numbers{2, 1, 1});
  expect(pairs.repartition_and_sort_within_partitions(1).keys().collect() == Numbers{1, 1, 2});
  const auto hash = faro::hash_partitioner<Number>(2);
  expect(pairs.partition_by(hash).partitioner() == hash);
  const auto custom = faro::custom_partitioner<Number>(pairs.context(), 2, faro::fn<parity>);
  expect(pairs.partition_by(custom).assume_partitioned_by(custom).first() == Pair{2, 20});
  expect(pairs.group_by_key().lookup(2).at(0).to_vector() == Numbers{20});
  expect(pairs.count_by_key().at(1) == 2);
  expect(pairs.collect_as_map().at(2) == 20);
}

void joins(const faro::Rdd<Pair>& pairs) {
  const auto others = pairs.context().parallelize(Pairs{{2, 5}, {3, 6}});
  expect(pairs.join(others).values().collect() == Pairs{{20, 5}});
  expect(!pairs.left_outer_join(others).lookup(1).at(0).second.has_value());
  expect(!pairs.right_outer_join(others).lookup(3).at(0).first.has_value());
  expect(pairs.full_outer_join(others).count() == 4);
  expect(pairs.cogroup(others).lookup(1).at(0).first.size() == 2);
  expect(sorted(pairs.subtract_by_key(others)) == Pairs{{1, 10}, {1, 30}});
}

void actions(const faro::Rdd<Number>& numbers) {
  const std::plus<> add;
  expect(!numbers.is_empty() && numbers.max() == 4 && numbers.sum() == 10);
  expect(numbers.reduce(add) == 10 && numbers.fold(0, add) == 10);
  expect(numbers.aggregate(Number{0}, add, add) == 10);
  expect(numbers.tree_aggregate(Number{0}, add, add) == 10);
  expect(numbers.take_ordered(2) == Numbers{1, 2} && numbers.top(2) == Numbers{4, 3});
  expect(numbers.stats().mean == 2.5 && numbers.stats().variance() == 1.25);
  expect(numbers.count_by_value().at(3) == 1);
  expect(numbers.to_debug_string().starts_with("(2)"));
  Numbers seen;
  for (const Number n : numbers.to_local_iterator()) seen.push_back(n);
  expect(seen == Numbers{1, 2, 3, 4});

  const auto weights = numbers.context().broadcast(Numbers{0, 1000, 100, 10, 1});
  const auto total = numbers.context().accumulator();
  numbers.foreach ([=](Number n) { total += n * weights->at(static_cast<std::size_t>(n)); });
  expect(total.value() == 1234);
  total.reset();
  numbers.foreach_partition([=](auto&) { total.add(1); });
  expect(total.value() == 2);
  weights.destroy();
}

void storage(faro::Context& sc) {
  const faro::OwnedFolder scratch(".", "frozen-v1-");
  const std::string& folder = scratch.path();
  const auto pairs = sc.parallelize(Pairs{{1, 10}, {2, 20}}, 1);
  expect(pairs.cache().storage_level() == faro::StorageLevel::memory_only);
  expect(pairs.unpersist().persist(faro::StorageLevel::disk_only).count() == 2);
  sc.set_checkpoint_dir(folder + "/checkpoints");
  expect(pairs.checkpoint().is_checkpointed());
  pairs.save_as_text_file(folder + "/plain");
  pairs.save_as_text_file(folder + "/gzip", " ", faro::Compression::gzip);
  pairs.save_as_object_file(folder + "/objects");
  expect(sc.whole_text_files(folder + "/plain").values().first() == "(1,10)\n(2,20)\n");
  const auto words = [](std::string_view line, auto& emit) { faro::for_each_word(line, emit); };
  expect(sc.text_file(folder + "/gzip").flat_map<std::string_view>(words).collect() ==
         Texts{"1", "10", "2", "20"});
  expect(sc.object_file<Pair>(folder + "/objects").collect() == pairs.collect());
}

void emit_partition(const faro::Compute& task, faro::Sink& out) {
  faro::Emit<Number> emit(out, task.scope().cancel);
  emit(Number{task.partition()} + 100);
  emit.flush();
}

void send_records(const faro::Compute& task, faro::Sink&) {
  faro::SinkOf in([&](const faro::Batch& batch) {
    for (const Number n : batch.as<Number>()) task.result().append_le(n);
  });
  task.read(in);
}

void own_source_and_sink(faro::Context& sc) {
  const faro::Rdd<Number> own(sc, sc.new_node("source", 2, {faro::function_id<emit_partition>()}));
  const auto sent =
      sc.run_job(sc.new_child(own.node(), "sink", {faro::function_id<send_records>()}));
  expect(faro::load_le<Number>(sent.at(1).data()) == 101);
}

void serializers() {
  faro::Conf conf;
  faro::Registry registry;
  registry.add(faro::registrator("com.example.Registrator", [](faro::Classes& classes) {
    classes.add<Flight>();
    classes.add<Status>(500);
  }));
  conf.set("spark.kryo.registrator", "com.example.Registrator");
  registry.load(conf);
  const std::vector<Flight> flights{{"SFO", 15, Status::late}, {"JFK", {}, Status::on_time}};
  for (const char* name : {"java", "kryo", "packed"}) {
    const faro::Serializer serializer(registry, conf, name);
    expect(faro::deserialize<Flight>(serializer, faro::serialize(serializer, flights)) == flights);
  }
  const faro::Serializer java(registry, conf, "java");
  const auto values = faro::deserialize<faro::Value>(java, faro::serialize(java, flights));
  expect(values.at(0).field("origin").as<std::string>() == "SFO");
  const faro::Bytes times = faro::serialize(java, std::vector{std::chrono::seconds(90)});
  expect(faro::deserialize<Number>(java, times) == Numbers{90});
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& sc) {
    const auto numbers = sc.parallelize(Numbers{1, 2, 3, 4}, 2);
    const auto pairs = sc.parallelize(Pairs{{1, 10}, {2, 20}, {1, 30}}, 2);
    transformations(numbers);
    by_key(pairs);
    joins(pairs);
    actions(numbers);
    storage(sc);
    own_source_and_sink(sc);
    serializers();
  });
}
