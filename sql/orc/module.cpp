#include <fmt/core.h>
#include <malloc.h>

#include "faro/base/text.h"
#include "formats/stored_schema.h"
#include "parts.h"

namespace faro::sql {
namespace {

class OrcInput final : public orc::InputStream {
 public:
  explicit OrcInput(const ListedFile& file) : file_(&file) {}

  std::uint64_t getLength() const override { return file_->size(); }
  std::uint64_t getNaturalReadSize() const override { return 256 * kKiB; }
  const std::string& getName() const override { return file_->path(); }
  void read(void* into, std::uint64_t size, std::uint64_t offset) override {
    if (offset > file_->size() ||
        file_->read_at(offset, {static_cast<std::uint8_t*>(into), size}) != size)
      throw Error(ErrorCode::bad_data, "the file is cut short or damaged");
  }

 private:
  const ListedFile* file_;
};

class LinkedOrcModule final : public OrcModule {
 public:
  Schema file_schema(const ListedFile& file, MemoryBudget& budget) const override try {
    OrcMemory memory(budget);
    return schema_of_orc(open_orc(file, memory)->getType());
  } catch (...) {
    rethrow_in_orc(file.path());
  }

  std::unique_ptr<ChunkSource> read(const SplitRequest& request,
                                    const FormatContext& context) const override try {
    return read_orc(request, context);
  } catch (...) {
    rethrow_in_orc(request.file.path);
  }

  void write(ChunkSource& rows, const Schema& schema, const WriteOptions& options,
             WritableFile& file, const ScanScope& scope) const override {
    write_orc(rows, schema, options, file, scope);
  }
};

}  // namespace

char* OrcMemory::malloc(std::uint64_t size) {
  if (size > 1024 * kGiB) throw Error(ErrorCode::bad_data, "the file is damaged: a size is absurd");
  if (used_ + size > reservation_.size())
    reservation_.require(used_ + size + 256 * kKiB, "a stripe of an ORC file");
  void* const data = std::malloc(size);
  if (data == nullptr) throw std::bad_alloc();
  used_ += malloc_usable_size(data);
  return static_cast<char*>(data);
}

void OrcMemory::free(char* data) {
  used_ -= malloc_usable_size(data);
  std::free(data);
}

std::unique_ptr<orc::Reader> open_orc(const ListedFile& file, OrcMemory& memory) {
  std::array<std::uint8_t, 3> magic{};
  if (file.read_at(0, magic) != magic.size() || as_text(magic) != "ORC")
    throw Error(ErrorCode::bad_data, "it does not start as an ORC file does");
  orc::ReaderOptions options;
  options.setMemoryPool(memory);
  return orc::createReader(std::make_unique<OrcInput>(file), options);
}

void rethrow_in_orc(const std::string& path, std::string_view place) try {
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(ErrorCode::bad_data,
                fmt::format("the file is cut short, damaged or of a kind that ORC's library cannot "
                            "read, which says {}",
                            quote(error.what())));
  }
} catch (...) {
  rethrow_in_file(path, place);
}

}  // namespace faro::sql

const faro::sql::OrcModule* faro_orc_module() {
  static const faro::sql::LinkedOrcModule module;
  return &module;
}
