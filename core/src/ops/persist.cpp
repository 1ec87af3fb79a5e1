#include "faro/core/ops/persist.h"

#include <fmt/core.h>

#include <utility>

#include "driver/driver.h"
#include "executor/task.h"
#include "faro/io/record_frames.h"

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
  const std::string path = part_path(compute, attempt);
  const auto file = compute.file_systems().of(path).create(path, WriteMode::plain);
  std::uint64_t size = 0;
  FrameWriter frames(static_cast<std::uint32_t>(attempt), 256 * kKiB, [&](ByteView frame) {
    file->append(frame);
    size += frame.size();
  });
  save_records(format_of(compute), std::move(frames), compute.scope(),
               [&](Sink& out) { compute.read(out); });
  file->close();
  compute.result().append_le(attempt);
  compute.result().append_le(size);
}

void read_part(const Compute& compute, Sink& out) {
  const auto attempt = load_le<std::uint64_t>(compute.partition_argument().data());
  const std::string path = part_path(compute, attempt);
  const auto file = compute.file_systems().of(path).open(path);
  const FrameReader frames(
      [&](std::uint64_t offset, MutableByteView into) { return file->read_at(offset, into); },
      "the checkpoint " + path, static_cast<std::uint32_t>(attempt));
  // A row cannot be taken back, so all are verified before the first is pushed.
  RecordFrames(frames).verify(compute.scope().cancel);
  RecordFrames(frames).read_records(format_of(compute), compute.scope(), out);
}

}  // namespace

void detail::persist(Context& context, const std::shared_ptr<RddNode>& node, StorageLevel level,
                     FunctionId kernels) {
  detail::driver_of(context).persist(node, level, kernels);
}

void detail::unpersist(Context& context, RddNode& node) {
  node.storage_level = StorageLevel::none;
  detail::driver_of(context).unpersist(node.id);
}

void detail::checkpoint(Context& context, const std::shared_ptr<RddNode>& node,
                        FunctionId kernels) {
  if (node->checkpointed) return;
  Driver& driver = detail::driver_of(context);
  const std::shared_ptr<const std::string> folder = driver.new_checkpoint_folder(node->id);
  std::vector<Bytes> arguments{Bytes(4), to_bytes(as_bytes(*folder))};
  store_le(arguments[kKernelsArgument].data(), kernels.value);
  std::uint64_t size = 0;
  const PartitionArguments parts = by_partition(context.run_job(
      context.new_child(node, "checkpoint", {function_id<write_part>(), arguments})));
  for (const Bytes& part : *parts)
    size += load_le<std::uint64_t>(part.data() + sizeof(std::uint64_t));
  driver.cut_lineage(node, {function_id<read_part>(), std::move(arguments), parts}, size, folder);
}

}  // namespace faro
