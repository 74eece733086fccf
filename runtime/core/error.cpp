#include "core/error.h"

#include "core/text.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <numeric>

namespace fusion {
namespace {

std::string place(Site site) {
  return site.file && site.line > 0 ? fmt::format("{}:{}:{}: ", site.file, site.line, site.column)
                                    : "";
}

/// Levenshtein's distance, blind to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(c) != lower(b[j - 1]));
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

Error::Error(const std::string &message, Site site, int status)
    : Error(status, place(site) + "error: " + message) {}

std::string suggest(std::string_view name, const std::vector<std::string> &known) {
  if (known.empty())
    return "; there are none";
  const auto distance = [&](const std::string &other) { return edit_distance(name, other); };
  const std::string &nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::min(name.size() / 2, name.size() / 4 + 1))
    return fmt::format("; did you mean '{}'?", nearest);
  return "; choose from " + join(known, ", ");
}

} // namespace fusion
