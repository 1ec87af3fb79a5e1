// Counts the flights that left each airport more than 15 minutes late.
//
//     late_flights examples/late_flights/flights.csv [--master MASTER]
//
// The input is CSV with a row on each line. Its header names the columns `origin` and `delay`,
// which is in whole minutes, or empty for a cancelled flight.

#include <faro/base/text.h>
#include <faro/faro.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iostream>

namespace {

using Row = std::vector<std::string>;

struct Layout {
  char separator = ',';
  Row header;
  std::size_t origin = 0;
  std::size_t delay = 0;
};
FARO_RECORD(Layout, "example.Layout", separator, header, origin, delay);

struct Flight {
  std::string origin;
  std::int32_t delay = 0;
};
FARO_RECORD(Flight, "example.Flight", origin, delay);

[[noreturn]] void refuse(std::string_view line, const std::string& fault) {
  throw std::runtime_error("the line " + faro::quote(line) + " " + fault);
}

bool has_data(std::string_view line) { return line.find_first_not_of(",;\t\" ") != line.npos; }

bool is_airport_code(std::string_view text) {
  return (text.size() == 3 || text.size() == 4) &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0; });
}

Row split(std::string_view line, char separator) {
  Row row(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      row.emplace_back();
    } else {
      row.back() += c;
    }
  }
  if (quoted) refuse(line, "leaves a quote open; a row must be on one line");
  for (std::string& cell : row) cell = std::string(faro::trim(cell));
  return row;
}

Layout read_header(std::string_view line) {
  for (const char separator : {',', ';', '\t'}) {
    const Row names = split(faro::to_lower(line), separator);
    if (std::ranges::count(names, "origin") != 1 || std::ranges::count(names, "delay") != 1)
      continue;
    const auto column = [&](const char* name) {
      return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    };
    return {separator, split(line, separator), column("origin"), column("delay")};
  }
  refuse(line, "comes first, but is no header with one column origin and one column delay");
}

void parse_flight(std::string_view line, faro::Emit<Flight>& emit, const Layout& layout) {
  const Row row = split(line, layout.separator);
  if (row == layout.header) return;  // Each file has it.
  if (row.size() != layout.header.size())
    refuse(line, "does not have the header's " + std::to_string(layout.header.size()) + " columns");
  Flight flight{row[layout.origin]};
  for (char& c : flight.origin) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (!is_airport_code(flight.origin))
    refuse(line, "has no airport code, such as SFO, as its origin");
  const std::string& delay = row[layout.delay];
  if (delay.empty()) return;
  const auto [end, error] =
      std::from_chars(delay.data(), delay.data() + delay.size(), flight.delay);
  if (error != std::errc() || end != delay.data() + delay.size())
    refuse(line,
           "has the delay " + faro::quote(delay) + "; write whole minutes, such as 1200 or -5");
  emit(std::move(flight));
}

void report_late_flights(faro::Context& sc) {
  if (sc.arguments().empty())
    throw faro::Error(faro::ErrorCode::invalid_argument, "name the CSV files of the flights");
  const auto lines = sc.text_file(sc.arguments()).filter(faro::fn<has_data>);
  const std::vector<std::string> first = lines.take(1);
  if (first.empty()) throw std::runtime_error("the input is empty, and needs at least a header");
  const Layout layout = read_header(first.front());

  const auto late = lines.flat_map<Flight>(faro::fn<parse_flight>, layout)
                        .filter([](const Flight& flight) { return flight.delay > 15; })
                        .map([](const Flight& flight) { return std::pair(flight.origin, 1L); })
                        .reduce_by_key(std::plus<>());

  auto airports = late.collect();
  std::ranges::sort(airports);
  for (const auto& [origin, count] : airports) std::cout << origin << '\t' << count << '\n';
}

}  // namespace

int main(int argc, char** argv) { return faro::run(argc, argv, report_late_flights); }
