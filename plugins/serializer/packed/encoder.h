#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/kit/output.h"
#include "faro/kit/stand_ins.h"
#include "plan.h"

namespace faro::packed {

class Encoder {
 public:
  explicit Encoder(const Plan& plan) : plan_(&plan) {}

  void encode(const void* records, std::size_t count, kit::Output out, std::size_t* ends);

 private:
  void write(const Layout& layout, const std::uint8_t* objects, std::size_t count,
             std::size_t* ends);
  void write_plain(const Layout& layout, const std::uint8_t* objects, std::size_t count,
                   std::size_t* ends);
  void write_rows(const Layout& layout, const std::uint8_t* objects, std::size_t count,
                  std::size_t* ends);
  void write_step(const Step& step, const std::uint8_t* part);
  void write_run(faro_span run, std::size_t width);
  void write_elements(const Layout& element, const void* elements, std::size_t count);
  void write_length(std::size_t length);
  void close_frame();

  const Plan* plan_;
  kit::Output out_{nullptr};
  Columns columns_;
  kit::StandIns stand_ins_;
  std::size_t depth_ = 0;
  std::size_t frame_ = 0;  ///< Where the content of the open frame starts.
};

}  // namespace faro::packed
