#include "spectral/history.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion::spectral {

constexpr std::string_view key_prefix = "modes.";

std::string key_of_support(const Problem &problem, std::size_t number, const Box &box) {
  std::string key =
      fmt::format("{}{}.{}", key_prefix, number, problem.is_real() ? "real" : "complex");
  for (int dim = 0; dim < problem.rank(); ++dim)
    if (problem.dims[dim].declared.in_multiplier)
      key += fmt::format(".{}-{}", box[dim].begin, box[dim].end);
  return key;
}

bool is_key_of_support(std::string_view key) { return key.starts_with(key_prefix); }

std::string spell_support(const Problem &problem, const Support &support) {
  const Support all = problem.all_modes();
  std::string text;
  for (int dim = 0; dim < problem.rank(); ++dim) {
    for (const Index mode : all[dim])
      text += std::ranges::binary_search(support[dim], mode) ? '1' : '0';
    text += ',';
  }
  return text;
}

std::optional<Support> parse_support(const Problem &problem, std::string_view text) {
  const Support all = problem.all_modes();
  Support support(all.size());
  std::size_t place = 0;
  for (int dim = 0; dim < problem.rank(); ++dim, ++place) {
    for (const Index mode : all[dim]) {
      if (place < text.size() && text[place] == '1')
        support[dim].push_back(mode);
      ++place;
    }
    if (support[dim].empty() != all[dim].empty())
      return std::nullopt;
  }
  return spell_support(problem, support) == text ? std::optional(support) : std::nullopt;
}

} // namespace fusion::spectral
