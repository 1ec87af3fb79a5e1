#include "faro/io/object_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"
#include "faro/serde/type_text.h"
#include "objects/object_format.h"

namespace faro {
namespace {

void note_settings(const Component& component, const Conf& conf, ObjectHeader& header) {
  for (const Setting& setting : component.settings) {
    if (!setting.secret) header.settings.emplace_back(setting.key, conf.text(setting));
  }
}

/// What a reader needs to know. Defaults are written too, so that a reader's settings do not
/// matter.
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

SpillFormat format_of(const ObjectHeader& header, const faro_type& type, const Registry& registry,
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

}  // namespace

void ObjectFiles::check_writable() const {
  const SpillFormat checked{Plan(Serializer(*registry_, *conf_), *type_),
                            Codec(*registry_, *conf_)};
}

void ObjectFiles::write(WritableFile& file, const ObjectPart& part, const TaskScope& scope,
                        const std::function<void(Sink&)>& produce) const {
  const SpillFormat format{Plan(Serializer(*registry_, *conf_), *type_), Codec(*registry_, *conf_)};
  ObjectHeader header = describe(format.plan, format.codec, *registry_, *conf_);
  header.save = part.save;
  header.part = part.index;
  header.parts = part.count;
  scope.metrics.output_records +=
      save_records(format, start_object_file(file, header), scope, produce);
}

FilePartitions ObjectFiles::list(const FileSystems& systems,
                                 const std::vector<std::string>& paths) const {
  const std::string wanted = type_text(*type_);
  const ListingScope listing;
  FilePartitions partitions;
  for (const Input& input : list_inputs(systems, paths, InputRules::parse(*conf_))) {
    std::vector<ObjectPart> parts;
    for (const InputFile& file : input.files) {
      const ObjectHeader header = read_object_header(systems.of(file.path), file.path);
      check_type(header, wanted, file.path);
      if (parts.empty()) format_of(header, *type_, *registry_, *conf_, file.path);
      parts.push_back({file.path, header.save, header.part, header.parts});
      partitions.bytes += file.size;
    }
    if (!input.folder.empty()) order_object_parts(input.folder, parts);
    for (const ObjectPart& part : parts) {
      Buffer argument;
      argument.append_le(part.save);
      argument.append_le(part.index);
      argument.append(as_bytes(part.path));
      partitions.arguments.push_back(to_bytes(argument.view()));
      partitions.locations.push_back(systems.of(part.path).locations(part.path, {0, 1}));
    }
  }
  return partitions;
}

void ObjectFiles::read(const FileSystems& systems, ByteView argument, const TaskScope& scope,
                       Sink& out) const {
  ByteCursor in(argument, "a partition's argument is cut short");
  const auto save = in.le<std::uint64_t>();
  const auto part = in.le<std::uint32_t>();
  const std::string path(as_text(in.rest()));
  ObjectFile file = open_object_file(systems.of(path), path);
  // The checksums tie all later bytes to this header.
  if (file.header.save != save || file.header.part != part)
    throw DamagedFile(path, "has been replaced since the job was planned");
  SinkOf counted([&](const Batch& batch) {
    scope.metrics.input_records += batch.count;
    out.push(batch);
  });
  file.records.read_records(format_of(file.header, *type_, *registry_, *conf_, path), scope,
                            counted);
  scope.metrics.input_bytes += file.records.bytes_read();
}

}  // namespace faro
