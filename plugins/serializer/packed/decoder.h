#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/kit/serializer.h"
#include "faro/kit/stand_ins.h"
#include "plan.h"

namespace faro::packed {

/// Finds whole records by their outline, and only then reads them.
class Decoder {
 public:
  explicit Decoder(const Plan& plan) : plan_(&plan) {}

  void decode(ByteView input, void* records, std::size_t capacity, kit::Progress& progress);
  void finish() {}

 private:
  kit::Progress decode_batch(ByteView input, std::uint8_t* records, std::size_t capacity);
  kit::Progress find_records(ByteView input, std::size_t capacity);
  std::size_t record_size(ByteView input);

  void read(const Layout& layout, std::uint8_t* objects, std::size_t count);
  void read_plain(const Layout& layout, std::uint8_t* objects, std::size_t count);
  void read_rows(const Layout& layout, std::uint8_t* objects, std::size_t count);
  void read_step(const Step& step, std::uint8_t* part);
  faro_span read_run(const Step& step);
  std::size_t read_length(const Step& step, std::size_t width);
  void read_elements(const Layout& element, void* elements, std::size_t count);
  void open_frame();

  const Plan* plan_;
  Columns columns_;
  kit::StandIns stand_ins_;
  std::size_t depth_ = 0;
  /// The next byte, or the fault.
  const std::uint8_t* at_ = nullptr;
  /// The bytes that are left once all that has been declared so far gets its `min_size`. Each
  /// length is paid from these, so no read overruns and no allocation outgrows the input.
  std::size_t spare_ = 0;
};

}  // namespace faro::packed
