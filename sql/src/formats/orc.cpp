#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "duck/sql_text.h"
#include "faro/base/detail/numbers.h"
#include "faro/base/text.h"
#include "faro/io/hadoop_checksums.h"
#include "formats/orc_module.h"
#include "formats/stored_schema.h"

namespace faro::sql {
namespace {

const OrcModule& load_orc_module() {
  constexpr const char* kName = "libfaro_orc.so";
  const auto path = std::filesystem::path(builtin_plugin_folder()).parent_path() / "orc" / kName;
  // An executor under Spark has all that was shipped on its library path.
  const bool is_there = std::filesystem::exists(path);
  void* const library = dlopen(is_there ? path.c_str() : kName, RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? dlsym(library, "faro_orc_module") : nullptr;
  if (entry != nullptr) return *reinterpret_cast<decltype(&faro_orc_module)>(entry)();
  if (is_there) throw Error(ErrorCode::failed, fmt::format("cannot load ORC: {}", dlerror()));
  throw Error(ErrorCode::unsupported,
              "this faro was built without ORC; run scripts/orc, which needs micromamba, or set "
              "FARO_ORC to the folder with Apache ORC's include/ and lib/, and build again");
}

const OrcModule& orc_module() {
  static const OrcModule& module = load_orc_module();
  return module;
}

void check_orc_types(const Schema& fields, const std::string& prefix) {
  for (const Field& field : fields) {
    if (field.type.kind == DataType::Kind::null || field.type.kind == DataType::Kind::other) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the column {} is {}, which ORC lacks; cast it",
                              quote(prefix + field.name), field.type.text()));
    }
    check_orc_types(field.type.children, prefix + field.name + ".");
  }
}

class OrcFormat final : public Format {
 public:
  std::vector<std::string_view> read_options() const override { return {"mergeSchema"}; }
  std::vector<std::string_view> write_options() const override {
    return {"compression", "orc.compress", "orc.stripe.size"};
  }

  Schema prepare(std::span<const DataFile> files, const Schema& given, Options& options,
                 const FormatContext& context) const override {
    const OrcModule& module = orc_module();
    const bool merge = chosen_option(options, "mergeSchema", {"false", "true"}) == "true";
    return stored_table_schema(
        files, given, merge,
        "give a schema that fits all files, or set mergeSchema if they only have other columns",
        context,
        [&](const ListedFile& file) { return module.file_schema(file, context.scope.memory); });
  }

  bool splittable(const DataFile&, const Options&) const override { return true; }

  std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                    const FormatContext& context) const override {
    // The format cannot show all damage by itself. One split checks for all.
    if (request.range.start == 0)
      verify_whole_file(context.file_systems.of(request.file.path), request.file.path);
    return orc_module().read(request, context);
  }

  std::string prepare_write(const Schema& schema, const Options& options) const override {
    orc_module();
    check_orc_types(schema, "");
    const OrcModule::WriteOptions chosen = parsed(options);
    return chosen.codec == "none" ? ".orc" : fmt::format(".{}.orc", chosen.codec);
  }

  void write(ChunkSource& rows, const Columns& columns, const Options& options, WritableFile& file,
             const FormatContext& context) const override {
    orc_module().write(rows, schema_of(columns), parsed(options), file, context.scope);
  }

 private:
  // A stripe is held in memory, so it is smaller than Spark's, of which few would fit a task.
  static OrcModule::WriteOptions parsed(const Options& options) {
    OrcModule::WriteOptions parsed{
        chosen_option(options, options.contains("compression") ? "compression" : "orc.compress",
                      {"zstd", "none", "uncompressed", "snappy", "zlib", "lz4"}),
        16 * kMiB};
    if (parsed.codec == "uncompressed") parsed.codec = "none";
    if (const auto size = options.find("orc.stripe.size"); size != options.end()) {
      parsed.stripe_size = leading_number<std::uint64_t>(size->second);
      if (parsed.stripe_size == 0 || std::to_string(parsed.stripe_size) != size->second) {
        throw Error(ErrorCode::invalid_argument, "the option orc.stripe.size is " +
                                                     quote(size->second) +
                                                     ", and must be a positive number of bytes");
      }
    }
    return parsed;
  }
};

}  // namespace

const Format& orc_format() {
  static const OrcFormat format;
  return format;
}

}  // namespace faro::sql
