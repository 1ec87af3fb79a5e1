#include "faro/shuffle/manager.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "blocks/codec_chooser.h"
#include "blocks/link_probe.h"
#include "faro/base/text.h"
#include "faro/shuffle/detail/codec_settings.h"
#include "faro/shuffle/detail/sidecar.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kKeySize = 16;

class StoredBlock final : public OpenBlock {
 public:
  StoredBlock(Bytes entry, const BlockEntry& where, std::unique_ptr<File> file)
      : entry_(std::move(entry)),
        offset_(where.offset),
        size_(where.stored_bytes),
        file_(std::move(file)) {}

  std::uint64_t size() const override { return entry_.size() + size_; }

  void read(std::uint64_t offset, MutableByteView into) override {
    if (offset > size() || into.size() > size() - offset) {
      throw Error(ErrorCode::bad_data,
                  fmt::format("a block of {} is cut short", quote_if_needed(file_->path())));
    }
    if (offset < entry_.size()) {
      const std::size_t size = std::min(into.size(), entry_.size() - offset);
      copy_bytes(into.data(), entry_.data() + offset, size);
      into = into.subspan(size);
      offset += size;
    }
    if (!into.empty()) file_->read_exactly(offset_ + offset - entry_.size(), into);
  }

 private:
  Bytes entry_;
  std::uint64_t offset_;
  std::uint64_t size_;
  std::unique_ptr<File> file_;
};

Codec codec_if(const Setting& compress, const Registry& registry, const Conf& conf) {
  Codec configured(registry, conf);  // A bad name is an error even where it is not used.
  return conf.flag(compress) ? configured : Codec(registry, conf, "none");
}

bool chooses_codecs(const Conf& conf, Membership::Role role) {
  if (role == Membership::Role::embedded && conf.find(kAutoCodec.key) == nullptr) return false;
  return conf.flag(kAutoCodec) && !detail::sets_a_codec(conf);
}

std::string shuffle_folder(const std::string& scratch, ShuffleId shuffle) {
  return fmt::format("{}/shuffle_{}", scratch, shuffle.value);
}

}  // namespace

bool detail::sets_a_codec(const Conf& conf) {
  return std::ranges::any_of(conf.entries(), [](const auto& entry) {
    const std::string key = to_lower(entry.key);
    return key == kShuffleCompress.key || key.starts_with("spark.io.compression.") ||
           key.starts_with("spark.faro.lz4.");
  });
}

ShuffleManager::ShuffleManager(const Registry& registry, const Conf& conf, Scratch& scratch,
                               const Membership& member)
    : plugin_(registry.find(ComponentKind::shuffle, conf, kShuffleManager), conf, member),
      codec_(chooses_codecs(conf, member.role) ? PieceCodec::tagged(registry, conf)
                                               : codec_if(kShuffleCompress, registry, conf)),
      spill_codec_(codec_if(kSpillCompress, registry, conf)),
      scratch_(&scratch) {
  if (codec_.is_tagged())
    advice_ = std::make_unique<CodecAdvice>(scratch, plugin_.table().keep != nullptr);
}

ShuffleManager::~ShuffleManager() = default;

void ShuffleManager::check_codecs(const Registry& registry, const Conf& conf) {
  for (const Setting& compress : {kShuffleCompress, kSpillCompress})
    codec_if(compress, registry, conf);
  conf.check(kAutoCodec);
}

void ShuffleManager::connect(Address own, Transport& transport) {
  address_ = std::move(own);
  transport_ = &transport;
  if (advice_) advice_->destination().connect(transport);
}

void ShuffleManager::set_neighbours(Neighbours neighbours) {
  if (advice_) advice_->destination().set_neighbours(std::move(neighbours));
}

void ShuffleManager::disconnect() noexcept {
  if (advice_) advice_->destination().disconnect();
}

std::string ShuffleManager::key(BlockId block) {
  std::string key(kKeySize, '\0');
  store_le(key.data(), block.output.shuffle.value);
  store_le(key.data() + 4, block.output.attempt.value);
  store_le(key.data() + 12, block.partition);
  return key;
}

std::unique_ptr<OpenBlock> ShuffleManager::open(ByteView key) {
  if (std::unique_ptr<OpenBlock> probe = open_probe(key)) return probe;
  if (key.size() != kKeySize)
    throw Error(ErrorCode::invalid_argument, "that is no shuffle block's key");
  return open(BlockId{{ShuffleId(load_le<std::uint32_t>(key.data())),
                       AttemptId(load_le<std::uint64_t>(key.data() + 4))},
                      load_le<std::uint32_t>(key.data() + 12)});
}

std::unique_ptr<OpenBlock> ShuffleManager::open(BlockId block) const {
  const std::string prefix = folder(block.output) + "/";
  Disk& disk = scratch_->disk();
  SidecarEntry entry = read_sidecar_entry(
      *disk.open(prefix + output_file_name(block.output, kSidecarSuffix), OpenMode::read),
      block.partition);
  const BlockEntry where = BlockEntry::decode(entry.bytes, block);
  return std::make_unique<StoredBlock>(
      std::move(entry.bytes), where,
      disk.open(prefix + block_file_name(block.output, entry.slot, where.file), OpenMode::read));
}

void ShuffleManager::remove(OutputId output) const {
  const std::string prefix = output_file_name(output, "");
  std::error_code ignored;
  for (fs::directory_iterator file(folder(output), ignored); file != fs::directory_iterator();
       file.increment(ignored)) {
    if (file->path().filename().string().starts_with(prefix)) scratch_->disk().remove(file->path());
  }
}

void ShuffleManager::remove(ShuffleId shuffle) {
  // A cancelled attempt may still be writing.
  for (const std::string& scratch : scratch_->folders()) {
    remove_while_in_use(shuffle_folder(scratch, shuffle));
  }
  if (advice_) advice_->forget(shuffle);
  plugin_.unregister_shuffle(shuffle);
}

std::string ShuffleManager::folder(OutputId output) const {
  return shuffle_folder(scratch_->folder(output.attempt.value), output.shuffle);
}

std::uint32_t ShuffleManager::take_slot() {
  const std::lock_guard lock(mutex_);
  std::uint32_t slot = 0;
  while (slot < busy_slots_.size() && busy_slots_[slot]) ++slot;
  if (slot == busy_slots_.size()) busy_slots_.push_back(true);
  busy_slots_[slot] = true;
  return slot;
}

void ShuffleManager::return_slot(std::uint32_t slot) noexcept {
  const std::lock_guard lock(mutex_);
  busy_slots_[slot] = false;
}

}  // namespace faro
