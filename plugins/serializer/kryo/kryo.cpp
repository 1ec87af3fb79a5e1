#include "faro/kit/plugin.h"
#include "faro/serde/detail/jvm/flat.h"
#include "faro/serde/detail/jvm/records.h"
#include "reader.h"
#include "writer.h"

namespace faro::kryo {
namespace {

struct KryoPlan {
  explicit KryoPlan(const faro_plan_request& request)
      : setup(request),
        parts(parts_of(setup.shape(), request.layout)),
        stride(request.type->size),
        limit(record_limit(request)) {
    Writer writer(setup);
    flat = Flat::trace(parts, stride, 1, [&](const Graph& graph, NodeId root, Sink& out) {
      writer.write(graph, root, out);
    });
  }

  /// Every flat record has the same program.
  auto pick() const {
    return
        [program = flat->programs.data()](const auto&) -> const Flat::Program& { return *program; };
  }

  Setup setup;
  std::vector<Member> parts;
  std::size_t stride;
  std::size_t limit;
  std::optional<Flat> flat;
};

class KryoEncoder {
 public:
  explicit KryoEncoder(const KryoPlan& plan) : plan_(plan), writer_(plan.setup) {
    if (plan.flat) flat_.emplace(*plan.flat, plan.setup.wire());
  }

  void encode(const void* records, std::size_t count, kit::Output output, std::size_t* ends) {
    Sink out(output);
    if (flat_) {
      flat_->encode(records, count, out, ends, plan_.pick());
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto* record = static_cast<const std::byte*>(records) + i * plan_.stride;
      for (const Member& part : plan_.parts) {
        graph_.clear();
        graph_.classes().trim();
        writer_.write(graph_, builder_.build(*part.shape, record + part.offset, graph_), out);
      }
      if (ends != nullptr) ends[i] = out.size();
    }
  }

 private:
  const KryoPlan& plan_;
  std::optional<FlatCoder<Wire>> flat_;
  Graph graph_;
  GraphBuilder builder_;
  Writer writer_;
};

class KryoDecoder final : public RecordDecoder {
 public:
  explicit KryoDecoder(const KryoPlan& plan)
      : RecordDecoder(plan.parts, plan.stride, plan.limit),
        plan_(plan),
        reader_(plan.setup, plan.limit) {
    if (plan.flat) flat_.emplace(*plan.flat, plan.setup.wire());
  }

  static void finish() {}

 private:
  void run(ByteView input, void* records, std::size_t capacity, kit::Progress& progress) override {
    do {
      if (flat_ && !reader_.busy()) {
        Cursor in(input.subspan(progress.consumed));
        const auto stop =
            flat_->decode(in, records, capacity, progress.produced, arena(), plan_.pick());
        progress.consumed = input.size() - in.left();
        if (stop == Flat::Stop::done) return;
      }
    } while (progress.produced < capacity && progress.consumed < input.size() &&
             read_record(reader_, input, records, progress));
  }

  const KryoPlan& plan_;
  std::optional<FlatCoder<Wire>> flat_;
  Reader reader_;
};

struct Kryo {
  static constexpr kit::Info kInfo{.name = "kryo",
                                   .aliases = "org.apache.spark.serializer.KryoSerializer",
                                   .summary = "Kryo 4 as Spark 4.1 configures it",
                                   .settings = kSettings};
  static constexpr std::uint32_t kFlags = FARO_SERIALIZER_RELOCATABLE;
  static constexpr std::string_view kHeader{};
  using Plan = KryoPlan;
  using Encoder = KryoEncoder;
  using Decoder = KryoDecoder;
};

}  // namespace
}  // namespace faro::kryo

FARO_PLUGIN(faro::kit::serializer<faro::kryo::Kryo>());
