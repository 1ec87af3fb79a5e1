#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/abi/serializer.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"
#include "faro/kit/output.h"

namespace faro::kit {

/// How far a call to `decode` came.
struct Progress {
  std::size_t consumed = 0;  ///< Bytes. When `decode` throws, where the fault is.
  std::size_t produced = 0;  ///< Records.
};

/// The table of a serializer whose functions mean what those of faro_serializer do:
///
///     struct Example {
///       static constexpr Info kInfo{...};
///       static constexpr std::uint32_t kFlags = FARO_SERIALIZER_RELOCATABLE;
///       static constexpr std::string_view kHeader;
///       struct Plan {
///         explicit Plan(const faro_plan_request&);
///         std::string schema() const;  // Optional.
///       };
///       struct Encoder {
///         explicit Encoder(const Plan&);
///         void encode(const void* records, std::size_t count, Output out, std::size_t* ends);
///       };
///       struct Decoder {
///         explicit Decoder(const Plan&);
///         void decode(ByteView input, void* records, std::size_t capacity, Progress& progress);
///         void finish();
///       };
///     };
template <class Serializer>
const faro_serializer* serializer() {
  using Plan = typename Serializer::Plan;
  using Encoder = typename Serializer::Encoder;
  using Decoder = typename Serializer::Decoder;
  constexpr auto kSchema = []() -> decltype(faro_serializer::schema) {
    if constexpr (requires(const Plan& plan) { plan.schema(); }) {
      return [](const void* plan, faro_buffer* out, faro_error* error) {
        return guard(
            error, [&] { Output(out).append(as_bytes(static_cast<const Plan*>(plan)->schema())); });
      };
    } else {
      return nullptr;
    }
  };
  static const faro_serializer table{
      .struct_size = sizeof(faro_serializer),
      .info = detail::info_of<Serializer>(),
      .flags = Serializer::kFlags,
      .header = as_bytes(Serializer::kHeader).data(),
      .header_size = Serializer::kHeader.size(),
      .plan = [](const faro_plan_request* request, void** plan,
                 faro_error* error) { return guard(error, [&] { *plan = new Plan(*request); }); },
      .free_plan = [](void* plan) { delete static_cast<Plan*>(plan); },
      .open_encoder =
          [](const void* plan, void** state, faro_error* error) {
            return guard(error, [&] { *state = new Encoder(*static_cast<const Plan*>(plan)); });
          },
      .encode =
          [](void* state, const void* records, std::size_t count, faro_buffer* out,
             std::size_t* ends, faro_error* error) {
            return guard(error, [&] {
              static_cast<Encoder*>(state)->encode(records, count, Output(out), ends);
            });
          },
      .close_encoder = [](void* state) { delete static_cast<Encoder*>(state); },
      .open_decoder =
          [](const void* plan, void** state, faro_error* error) {
            return guard(error, [&] { *state = new Decoder(*static_cast<const Plan*>(plan)); });
          },
      .decode =
          [](void* state, const std::uint8_t* input, std::size_t size, std::size_t* consumed,
             void* records, std::size_t capacity, std::size_t* produced, faro_error* error) {
            Progress progress;
            const faro_status status = guard(error, [&] {
              static_cast<Decoder*>(state)->decode({input, size}, records, capacity, progress);
            });
            *consumed = progress.consumed;
            *produced = progress.produced;
            return status;
          },
      .finish =
          [](void* state, faro_error* error) {
            return guard(error, [&] { static_cast<Decoder*>(state)->finish(); });
          },
      .close_decoder = [](void* state) { delete static_cast<Decoder*>(state); },
      .schema = kSchema()};
  return &table;
}

}  // namespace faro::kit
