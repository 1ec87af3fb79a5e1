#include <fmt/core.h>

#include <utility>

#include "driver/driver.h"
#include "executor/task.h"
#include "faro/base/text.h"
#include "faro/core/ops/persist.h"
#include "faro/shuffle/detail/record_store.h"
#include "storage/frames.h"

namespace faro {
namespace {

/// The arguments of both functions. For the reader, a partition's own is the attempt that won it,
/// and its file's size.
enum Argument : std::uint8_t { kKernelsArgument, kFolderArgument };

SpillFormat format_of(const Compute& compute) {
  const FunctionId kernels(load_le<std::uint32_t>(compute.arguments()[kKernelsArgument].data()));
  return Task::of(compute).executor().blocks().checkpoint_format(
      detail::function_at<detail::KernelsFunction>(kernels)().type());
}

std::string part_path(const Compute& compute, std::uint64_t attempt) {
  return fmt::format("{}/part-{:05}.{}", as_text(compute.arguments()[kFolderArgument]),
                     compute.partition(), attempt);
}

void write_part(const Compute& compute, Sink&) {
  const std::uint64_t attempt = compute.attempt().value;
  const auto file = local_disk().open(part_path(compute, attempt), OpenMode::create);
  std::uint64_t size = 0;
  FrameWriter writer(format_of(compute), static_cast<std::uint32_t>(attempt), [&](ByteView frames) {
    file->append(frames);
    size += frames.size();
  });
  Reservation memory(compute.scope().memory);
  SinkOf paid([&](const Batch& batch) {
    reserve_copy(memory, batch, "records to save", batch.bytes);  // Serialized, and compressed.
    writer.push(batch);
  });
  compute.read(paid);
  writer.finish();
  file->close();
  compute.result().append_le(attempt);
  compute.result().append_le(size);
}

void read_part(const Compute& compute, Sink& out) {
  const auto attempt = load_le<std::uint64_t>(compute.partition_argument().data());
  const auto seed = static_cast<std::uint32_t>(attempt);
  const std::string path = part_path(compute, attempt);
  const auto file = open_file(local_disk(), path);
  try {
    verify_frames(*file, seed, compute.scope().cancel);
  } catch (const Error& error) {
    throw error.within("the checkpoint " + quote_if_needed(path));
  }
  read_frames(*file, seed, format_of(compute), compute.scope(), out);
}

}  // namespace

void detail::checkpoint(Context& context, const std::shared_ptr<RddNode>& node,
                        FunctionId kernels) {
  if (node->checkpointed) return;
  Driver& driver = context.driver();
  const std::shared_ptr<OwnedFolder> folder = driver.new_checkpoint_folder(node->id);
  std::vector<Bytes> arguments{Bytes(4), to_bytes(as_bytes(folder->path()))};
  store_le(arguments[kKernelsArgument].data(), kernels.value);
  std::uint64_t size = 0;
  const PartitionArguments parts = by_partition(context.run_job(
      context.new_child(node, "checkpoint", {function_id<write_part>(), arguments})));
  for (const Bytes& part : *parts)
    size += load_le<std::uint64_t>(part.data() + sizeof(std::uint64_t));
  driver.cut_lineage(node, {function_id<read_part>(), std::move(arguments), parts}, size, folder);
}

}  // namespace faro
