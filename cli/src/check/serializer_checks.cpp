#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "check/check.h"
#include "check/samples.h"
#include "check/strict.h"
#include "faro/base/text.h"

namespace faro::cli::check {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

struct Stream {
  Buffer bytes;
  Texts records;

  explicit Stream(const Plan& plan) { bytes.append(plan.serializer().header()); }

  void add_run(Encoder& encoder, std::size_t count, unsigned seed, std::size_t longest = 4) {
    const faro_type& type = encoder.plan().type();
    const Objects run = sample_records(type, count, seed, longest);
    for (std::string& text : show(type, run, count)) records.push_back(std::move(text));
    const std::size_t before = bytes.size();
    encoder.encode(run.data(), count, bytes);
    expect(bytes.size() - before >= count, "each record must take at least one byte");
  }
};

Stream one_run(const Plan& plan, std::size_t count, unsigned seed = 1, std::size_t longest = 4) {
  Stream stream(plan);
  Encoder encoder(plan);
  stream.add_run(encoder, count, seed, longest);
  return stream;
}

// Reads into objects that hold other values, `capacity` at a time. What came before a failure is
// in `got` too.
void read_into(Texts& got, Decoder& decoder, ByteView stream, std::size_t piece = kAll,
               std::size_t capacity = 7) {
  const faro_type& type = decoder.plan().type();
  const Objects batch = sample_records(type, capacity, 99);
  decoder.finish(feed(stream, piece, [&](ByteView& input) {
    while (const std::size_t count = decoder.decode(input, batch.data(), capacity)) {
      for (std::string& text : show(type, batch, count)) got.push_back(std::move(text));
      expect(got.size() <= stream.size(), "it gives more records than the stream has bytes");
    }
  }));
}

Texts read(const Plan& plan, ByteView stream, std::size_t piece = kAll, std::size_t capacity = 7) {
  Decoder decoder(plan);
  Texts got;
  read_into(got, decoder, stream, piece, capacity);
  return got;
}

void expect_start_of(const Texts& got, const Texts& written) {
  const auto [wrong, right] = std::ranges::mismatch(got, written);
  if (wrong == got.end()) return;
  expect(right != written.end(), "it made up a record");
  throw Violation(fmt::format("record {} was {} and came back as {}", wrong - got.begin(),
                              quote(*right, 60), quote(*wrong, 60)));
}

void expect_same(const Texts& got, const Texts& written) {
  expect_start_of(got, written);
  expect(got.size() == written.size(),
         fmt::format("{} records came back as {}", written.size(), got.size()));
}

void expect_round_trip(const Plan& plan, const Stream& stream) {
  expect_same(read(plan, stream.bytes.view(), kAll, 300), stream.records);
}

void round_trips(const Plan& plan) {
  for (const std::size_t count : {1U, 0U, 400U}) expect_round_trip(plan, one_run(plan, count));
  expect_round_trip(plan, one_run(plan, 4, 2, 200));
  expect_round_trip(plan, one_run(plan, 2, 3, 70'000));
}

// A shuffle puts the runs of one encoder into different streams, and those of several into one.
void mixes_runs(const Plan& plan) {
  Encoder first(plan);
  Encoder second(plan);
  Stream even(plan);
  Stream odd(plan);
  for (unsigned i = 0; i < 6; ++i) {
    (i % 2 == 0 ? even : odd).add_run(i % 3 == 0 ? second : first, 1 + i, i);
  }
  Decoder decoder(plan);
  for (const Stream* stream : {&odd, &even}) {
    Texts got;
    read_into(got, decoder, stream->bytes.view());
    expect_same(got, stream->records);
  }
}

void reads_in_pieces(const Plan& plan) {
  const Stream stream = one_run(plan, 12);
  expect_same(read(plan, stream.bytes.view(), 1), stream.records);
  expect_same(read(plan, stream.bytes.view(), 13), stream.records);
  expect_same(read(plan, stream.bytes.view(), kAll, 1), stream.records);
}

void shares_its_plan(const Plan& plan) {
  in_two_threads([&](unsigned seed) {
    const Stream stream = one_run(plan, 200, seed);
    expect_same(read(plan, stream.bytes.view(), 100), stream.records);
  });
}

void reads_cut_input(const Plan& plan) {
  const Stream stream = one_run(plan, 3);
  const std::size_t header = plan.serializer().header().size();
  for (std::size_t size = 0; size < stream.bytes.size(); ++size) {
    Decoder decoder(plan);
    Texts got;
    const bool accepted =
        accepts([&] { read_into(got, decoder, stream.bytes.view().first(size), kAll, 3); });
    expect_start_of(got, stream.records);
    // Without a run's own framing, a stream can end only where a record does.
    if (accepted && size > header && plan.serializer().relocatable()) {
      expect(one_run(plan, got.size()).bytes.size() == size,
             fmt::format("it silently drops a record that is cut at byte {}", size));
    }
  }
}

void reads_damaged_input(const Plan& plan) {
  for (const Bytes& copy : damaged_copies(one_run(plan, 3).bytes.view(), 120)) {
    accepts([&] { read(plan, copy, kAll, 3); });
  }
}

void relocates(const Plan& plan) {
  if (!plan.serializer().relocatable()) return;
  expect(plan.serializer().header().empty(), "a relocatable serializer has no header");
  constexpr std::size_t kCount = 20;
  const Objects records = sample_records(plan.type(), kCount, 1);
  Buffer out;
  out.append(as_bytes("before"));
  std::vector<std::size_t> ends(kCount + 1);
  ends[0] = out.size();
  Encoder(plan).encode(records.data(), kCount, out, &ends[1]);
  expect(ends.back() == out.size() &&
             std::ranges::adjacent_find(ends, std::greater_equal()) == ends.end(),
         "`ends` must get the size of the buffer after each record");

  Stream reversed(plan);
  reversed.records = show(plan.type(), records, kCount);
  std::ranges::reverse(reversed.records);
  for (std::size_t i = kCount; i > 0; --i) {
    reversed.bytes.append(out.view().subspan(ends[i - 1], ends[i] - ends[i - 1]));
  }
  expect_round_trip(plan, reversed);
}

void describes_itself(const Plan& plan) {
  if (!plan.serializer().self_describing()) return;
  const Stream stream = one_run(plan, 10);
  const std::size_t values =
      read(Plan(plan.serializer(), dynamic_type()), stream.bytes.view()).size();
  expect(values == 10 || (values == 20 && plan.layout() == Layout::key_value),
         fmt::format("10 records came back as {} dynamic values", values));
}

// Each step plans again, in its own process.
Plan plan_for(const Subject& subject, const SampleType& sample) {
  Registry registry;
  registry.add(strict(*subject.component));
  for (const Registry::Entry& other : subject.others.components()) registry.add(*other);
  try {
    return {Serializer(registry, subject.conf, subject.component->name), *sample.type,
            sample.layout};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported) throw Skip(error.what());
    throw;
  }
}

void stores_some_type(const Subject& subject) {
  for (const SampleType& sample : sample_types()) {
    try {
      const Plan plan = plan_for(subject, sample);
      expect_round_trip(plan, one_run(plan, 10));
      return;
    } catch (const Skip&) {
      continue;
    }
  }
  throw Violation("it refuses every type");
}

void refuses_unknown_kind(const Subject& subject) {
  faro_type type = dynamic_type();
  type.kind = 1000;
  try {
    plan_for(subject, {"", &type});
  } catch (const Skip&) {
    return;
  }
  throw Violation("`plan` must refuse a kind that it does not know with FARO_UNSUPPORTED");
}

}  // namespace

std::vector<Check> serializer_checks(const Subject& subject) {
  std::vector<Check> checks{
      {"at least one type", {{"", [&subject] { stores_some_type(subject); }}}},
      {"a kind from a later version", {{"", [&subject] { refuses_unknown_kind(subject); }}}}};
  for (const SampleType& sample : sample_types()) {
    Check& check = checks.emplace_back(Check{sample.name, {}});
    const auto add = [&](const char* name, void (*work)(const Plan&)) {
      check.steps.push_back({name, [&subject, sample, work] { work(plan_for(subject, sample)); }});
    };
    add("round trips", round_trips);
    add("runs and streams", mixes_runs);
    add("reading in pieces", reads_in_pieces);
    add("two threads", shares_its_plan);
    add("FARO_SERIALIZER_RELOCATABLE", relocates);
    add("FARO_SERIALIZER_SELF_DESCRIBING", describes_itself);
    add("cut input", reads_cut_input);
    add("damaged input", reads_damaged_input);
    add("schema", [](const Plan& plan) { expect(is_utf8(plan.schema()), "it is not UTF-8"); });
  }
  add_trials(checks, subject, stores_some_type);
  return checks;
}

}  // namespace faro::cli::check
