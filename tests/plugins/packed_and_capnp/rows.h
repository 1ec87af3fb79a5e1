#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "faro/serde/objects.h"
#include "faro/serde/serializer.h"

/// Types and records that are made at run time, so that a test covers many and compiles few.
namespace faro::test {

using Lines = std::vector<std::string>;

Serializer serializer_of(std::string_view name);

/// The text of a type of any kinds, which may contain itself.
std::string random_type(std::minstd_rand& random);
Objects random_rows(const faro_type& type, std::size_t count, std::minstd_rand& random);
/// Each row as JSON.
Lines lines_of(const faro_type& type, const void* rows, std::size_t count);

std::string encode_rows(const Plan& plan, const void* rows, std::size_t count,
                        std::size_t* ends = nullptr);
/// Gives the stream in pieces of these sizes in turn, each in memory that ends where it does.
Lines decode_lines(const Plan& plan, std::string_view stream,
                   const std::vector<std::uint8_t>& pieces = {}, std::size_t batch = 7);

/// Runs `capnp convert` on messages of a schema's Record.
std::string convert(const std::string& conversion, const std::string& schema,
                    std::string_view input, const std::string& option = "--short");

}  // namespace faro::test
