#include "faro/kit/file_system.h"

#include <algorithm>

namespace faro::kit {

std::string_view path_of(std::string_view url) {
  const std::size_t slash = url.find('/', url.find("://") + 3);
  return slash != std::string_view::npos ? url.substr(slash) : "/";
}

namespace detail {

Connection from_abi(const faro_connection& connection) {
  Connection made{connection.scheme, connection.authority, Settings(connection.settings), {}};
  for (const char* const* option = connection.options; *option != nullptr; option += 2)
    made.options.emplace_back(option[0], option[1]);
  return made;
}

PathStatus from_abi(const faro_file_status& status) {
  return {status.kind, status.size, status.identity, status.revision, status.block_size};
}

void to_abi(const PathStatus& status, faro_file_status* out) {
  *out = {out->struct_size, status.kind,     status.size,
          status.identity,  status.revision, status.block_size};
}

void to_abi(std::string_view text, faro_buffer* out) {
  if (text.empty()) return;
  call(out->reserve, out, text.size());
  std::ranges::copy(text, out->data + out->size);
  out->size += text.size();
}

AddEntry adding_to(faro_listing* listing) {
  return [listing](const std::string& name, const PathStatus& status) {
    faro_file_status entry{};
    entry.struct_size = sizeof entry;
    to_abi(status, &entry);
    call(listing->add, listing, name.c_str(), &entry);
  };
}

AddLocation adding_to(faro_locations* locations) {
  return [locations](const std::string& host_name, const std::string& rack) {
    call(locations->add, locations, host_name.c_str(), rack.empty() ? nullptr : rack.c_str());
  };
}

faro_file_system stream_functions(bool writes) {
  faro_file_system table{};
  table.struct_size = sizeof table;
  table.reader_status = [](void* reader, faro_file_status* status, faro_error* error) {
    return guard(error, [&] { to_abi(static_cast<FileReader*>(reader)->status(), status); });
  };
  table.will_read = [](void* reader, std::uint64_t start, std::uint64_t end, faro_error* error) {
    return guard(error, [&] { static_cast<FileReader*>(reader)->will_read(start, end); });
  };
  table.read = [](void* reader, std::uint64_t offset, std::uint8_t* into, std::size_t size,
                  std::size_t* got, faro_error* error) {
    return guard(error,
                 [&] { *got = static_cast<FileReader*>(reader)->read(offset, {into, size}); });
  };
  table.close_reader = [](void* reader) { delete static_cast<FileReader*>(reader); };
  if (!writes) return table;
  table.write = [](void* writer, const std::uint8_t* bytes, std::size_t size, faro_error* error) {
    return guard(error, [&] { static_cast<FileWriter*>(writer)->write({bytes, size}); });
  };
  table.finish = [](void* writer, faro_buffer* receipt, faro_error* error) {
    return guard(error, [&] { to_abi(static_cast<FileWriter*>(writer)->finish(), receipt); });
  };
  table.close_writer = [](void* writer) { delete static_cast<FileWriter*>(writer); };
  return table;
}

}  // namespace detail
}  // namespace faro::kit
