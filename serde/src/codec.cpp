#include "faro/serde/codec.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/kit/boundary.h"
#include "host_buffer.h"

namespace faro {

Codec::Codec(const Registry& registry, const Conf& conf)
    : Codec(std::make_shared<Configured>(registry.find(ComponentKind::codec, conf, kCodec), conf)) {
}

Codec::Codec(const Registry& registry, const Conf& conf, std::string_view name)
    : Codec(std::make_shared<Configured>(registry.find(ComponentKind::codec, name), conf)) {}

Codec::Codec(std::shared_ptr<const Configured> configured)
    : configured_(std::move(configured)),
      table_(&std::get<faro_codec>(configured_->component().table)) {}

bool Codec::concatenates() const { return (table_->flags & FARO_CODEC_CONCATENATES) != 0; }

ByteView Codec::magic() const { return {table_->magic, table_->magic_size}; }

std::size_t Codec::block_size() const {
  const std::size_t size =
      table_->block_size != nullptr ? table_->block_size(configured_->settings()) : 0;
  return size > 0 ? size : 32 * kKiB;
}

Bytes Codec::compress(ByteView raw) const {
  Buffer out;
  Compressor(*this).end(raw, out);
  return to_bytes(out.view());
}

Bytes Codec::decompress(ByteView stream) const {
  Decompressor decompressor(*this);
  Buffer out;
  while (decompressor.read(stream, out, kMiB)) {
  }
  decompressor.finish(stream);
  return to_bytes(out.view());
}

Compressor::Compressor(Codec codec) : codec_(std::move(codec)) {
  const auto open = codec_.table_->open_compressor;
  if (open != nullptr) kit::call(open, codec_.configured_->settings(), &state_);
}

Compressor::~Compressor() {
  if (codec_.table_->close_compressor != nullptr) codec_.table_->close_compressor(state_);
}

void Compressor::compress(ByteView raw, std::int32_t then, Buffer& out) {
  HostBuffer buffer(out);
  kit::call(codec_.table_->compress, state_, raw.data(), raw.size(), then, buffer.get());
}

Decompressor::Decompressor(Codec codec) : codec_(std::move(codec)) {
  const auto open = codec_.table_->open_decompressor;
  if (open != nullptr) kit::call(open, codec_.configured_->settings(), &state_);
}

Decompressor::~Decompressor() {
  if (codec_.table_->close_decompressor != nullptr) codec_.table_->close_decompressor(state_);
}

bool Decompressor::read(ByteView& input, Buffer& out, std::size_t enough) {
  const std::size_t before = out.size();
  std::size_t consumed = 0;
  do {
    consumed = 0;
    try {
      HostBuffer buffer(out);
      kit::call(codec_.table_->decompress, state_, input.data(), input.size(), &consumed,
                std::max<std::size_t>(enough, 1), buffer.get());
      if (consumed > input.size()) throw Error(ErrorCode::failed, "the codec read past its input");
    } catch (const Error& error) {
      throw at(offset_ + std::min(consumed, input.size()), error);
    }
    input = input.subspan(consumed);
    offset_ += consumed;
  } while (consumed > 0 && out.size() == before);
  return out.size() > before;
}

void Decompressor::finish(ByteView rest) {
  try {
    if (!rest.empty()) {
      throw Error(ErrorCode::bad_data,
                  fmt::format("it is cut short, {} bytes into a block", rest.size()));
    }
    if (codec_.table_->finish != nullptr) kit::call(codec_.table_->finish, state_);
  } catch (const Error& error) {
    throw at(offset_, error);
  }
  offset_ = 0;
}

Error Decompressor::at(std::uint64_t offset, const Error& error) const {
  return error.within(fmt::format("{} stream, at byte {}", codec_.name(), offset));
}

}  // namespace faro
