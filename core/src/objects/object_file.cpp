#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "faro/base/text.h"
#include "faro/core/ops/files.h"
#include "faro/serde/type_text.h"
#include "faro/shuffle/detail/record_store.h"
#include "faro/shuffle/detail/record_stream.h"
#include "objects/decompressed.h"
#include "objects/object_format.h"
#include "text/input_files.h"
#include "text/output_folder.h"

namespace faro::detail {
namespace {

void note_settings(const Component& component, const Conf& conf, ObjectHeader& header) {
  for (const Setting& setting : component.settings) {
    if (!setting.secret) header.settings.emplace_back(setting.key, conf.text(setting));
  }
}

/// What a reader needs to know. Defaults are written too, so that no reader's own settings count.
ObjectHeader describe(const Plan& plan, const Codec& codec, const Registry& registry,
                      const Conf& conf) {
  ObjectHeader header{.type = type_text(plan.type()),
                      .serializer = plan.serializer().name(),
                      .codec = codec.name()};
  const Component& serializer = plan.serializer().configured().component();
  note_settings(serializer, conf, header);
  for (const Setting& setting : serializer.settings) {
    for (const std::string& name : split_list(conf.text(setting))) {
      if (const auto registrator = registry.try_find(ComponentKind::registrator, name))
        note_settings(*registrator, conf, header);
    }
  }
  note_settings(codec.configured().component(), conf, header);
  return header;
}

void check_type(const ObjectHeader& header, const std::string& wanted, const std::string& path) {
  constexpr std::size_t kShown = 2000;
  if (header.type == wanted) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("{} holds records of type {}, not {}", quote_if_needed(path),
                          quote(header.type, kShown), quote(wanted, kShown)));
}

struct Format {
  Plan plan;
  Codec codec;
};

Format format_of(const ObjectHeader& header, const faro_type& type, const Registry& registry,
                 Conf conf, const std::string& path) {
  check_type(header, type_text(type), path);
  try {
    for (const auto& [key, value] : header.settings) conf.set(key, value, "the file");
    return {Plan(Serializer(registry, conf, header.serializer), type),
            Codec(registry, conf, header.codec)};
  } catch (const Error& error) {
    throw error.within("cannot read " + quote_if_needed(path));
  }
}

void compute_nothing(const Compute&, Sink&) {}

}  // namespace

void save_objects(Context& context, std::shared_ptr<RddNode> records, const std::string& folder,
                  const faro_type& type, FunctionId write) {
  const Format checked{Plan(Serializer(context.registry(), context.conf()), type),
                       Codec(context.registry(), context.conf())};
  // Without any part, a folder could not be told from one that has lost them all.
  if (records->partitions == 0)
    records = context.new_node("empty", 1, {function_id<compute_nothing>()});
  Bytes save(sizeof(ObjectHeader::save));
  if (getentropy(save.data(), save.size()) != 0) throw_errno("get random bytes for", folder);
  OutputFolder(context, folder).fill(records, "save_as_object_file", {write, {save}});
}

void write_objects(const Compute& compute, const faro_type& type) {
  const Registry& registry = compute.plans().registry();
  const Codec codec(registry, compute.conf());
  Encoder encoder(Plan(Serializer(registry, compute.conf()), type));
  ObjectHeader header = describe(encoder.plan(), codec, registry, compute.conf());
  header.save = load_le<std::uint64_t>(compute.arguments().front().data());
  header.part = compute.partition();
  header.parts = compute.partitions();

  ObjectWriter writer(OutputFolder::create_part(compute), header);
  Compressor compressor(codec);
  Buffer raw;
  Buffer stored;
  std::uint64_t records = 0;
  raw.append(encoder.plan().serializer().header());
  Reservation memory(compute.scope().memory);
  SinkOf objects([&](const Batch& batch) {
    reserve_copy(memory, batch, "records to save", batch.bytes);  // Serialized, and compressed.
    encoder.encode(batch.data, batch.count, raw);
    records += batch.count;
    compressor.write(raw.view(), stored);
    raw.clear();
    writer.write(stored);
  });
  compute.read(objects);
  compressor.end(raw.view(), stored);
  compute.scope().metrics.output_bytes += writer.close(stored.view(), records);
  compute.scope().metrics.output_records += records;
}

std::shared_ptr<RddNode> object_source(Context& context, const Paths& paths, const faro_type& type,
                                       FunctionId read) {
  const std::string wanted = type_text(type);
  std::vector<Bytes> arguments;
  std::uint64_t bytes = 0;
  for (const Input& input : list_inputs(paths, InputRules::parse(context.conf()))) {
    std::vector<ObjectPart> parts;
    for (const InputFile& file : input.files) {
      const ObjectReader reader(file.path);
      const ObjectHeader& header = reader.header();
      check_type(header, wanted, file.path);
      if (parts.empty()) format_of(header, type, context.registry(), context.conf(), file.path);
      parts.push_back({file.path, header.save, header.part, header.parts});
      bytes += file.size;
    }
    if (!input.folder.empty()) order_object_parts(input.folder, parts);
    for (const ObjectPart& part : parts) {
      Buffer argument;
      argument.append_le(part.save);
      argument.append_le(part.index);
      argument.append(as_bytes(part.path));
      arguments.push_back(to_bytes(argument.view()));
    }
  }
  std::shared_ptr<RddNode> node = context.new_node("object_file", arguments.size(), {read});
  node->compute.partition_arguments = by_partition(std::move(arguments));
  node->input_bytes = bytes;
  return node;
}

void read_objects(const Compute& compute, const faro_type& type, Sink& out) {
  const Bytes own = compute.partition_argument();
  const ByteView argument = own;
  const auto save = load_le<std::uint64_t>(argument.data());
  const auto part = load_le<std::uint32_t>(argument.data() + sizeof save);
  const std::string path(as_text(argument.subspan(sizeof save + sizeof part)));
  const std::string shown = quote_if_needed(path);
  ObjectReader reader(path);
  // The checksums tie all later bytes to this header.
  if (reader.header().save != save || reader.header().part != part)
    throw Error(ErrorCode::bad_data, shown + " has been replaced since the job was planned");

  const TaskScope& scope = compute.scope();
  const Format format =
      format_of(reader.header(), type, compute.plans().registry(), compute.conf(), path);
  Decompressed raw(format.codec, reader, scope.memory);
  RecordStream records(format.plan, raw, scope.memory);
  const auto next = [&] {
    try {
      const Batch batch = records.next();
      if (batch.count == 0) records.expect_count(reader.records());
      return batch;
    } catch (const Error& error) {
      // The reader's own errors name the file, and those of plugins do not.
      if (std::string_view(error.what()).starts_with(shown)) throw;
      throw error.within(shown);
    }
  };
  for (Batch batch = next(); batch.count > 0; batch = next()) {
    scope.cancel.check();
    scope.metrics.input_records += batch.count;
    out.push(batch);
  }
  scope.metrics.input_bytes += reader.bytes_read();
}

}  // namespace faro::detail
