#include "formats/avro.h"
#include "faro/io/hadoop_checksums.h"

#include "duck/sql_text.h"
#include "formats/avro_schema.h"
#include "formats/stored_schema.h"

namespace faro::sql {
namespace {

class AvroFormat final : public Format {
 public:
  std::vector<std::string_view> read_options() const override { return {"datetimeRebaseMode"}; }
  std::vector<std::string_view> write_options() const override {
    return {"compression", "recordName", "recordNamespace"};
  }

  Schema prepare(std::span<const DataFile> files, const Schema& given, Options& options,
                 const FormatContext& context) const override {
    rebase_mode(options);
    return stored_table_schema(
        files, given, false, "give a schema that fits all files", context,
        [&](const ListedFile& file) { return avro_file_schema(file, context.scope.memory); });
  }

  bool splittable(const DataFile&, const Options&) const override { return true; }

  std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                    const FormatContext& context) const override {
    // The format cannot show all damage by itself. One split checks for all.
    if (request.range.start == 0)
      verify_whole_file(context.file_systems.of(request.file.path), request.file.path);
    return read_avro(request, rebase_mode(request.options), context);
  }

  std::string prepare_write(const Schema& schema, const Options& options) const override {
    schema_json(schema, options);
    const std::string name = codec(options);
    return name == "null" ? ".avro" : "." + name + ".avro";
  }

  void write(ChunkSource& rows, const Columns& columns, const Options& options, WritableFile& file,
             const FormatContext& context) const override {
    const Schema schema = schema_of(columns);
    write_avro(rows, schema, schema_json(schema, options), codec(options), file, context.scope);
  }

 private:
  static std::string rebase_mode(const Options& options) {
    return chosen_option(options, "datetimeRebaseMode", {"exception", "corrected", "legacy"});
  }

  static std::string codec(const Options& options) {
    const std::string name =
        chosen_option(options, "compression",
                      {"snappy", "uncompressed", "none", "deflate", "zstandard", "bzip2", "xz"});
    return name == "uncompressed" || name == "none" ? "null" : name;
  }

  static std::string schema_json(const Schema& schema, Options options) {
    options.emplace("recordname", "topLevelRecord");
    return avro_schema_json(schema, options["recordname"], options["recordnamespace"]);
  }
};

}  // namespace

const Format& avro_format() {
  static const AvroFormat format;
  return format;
}

}  // namespace faro::sql
