#include "io/params_file.h"

#include "core/error.h"
#include "io/toml.h"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

namespace fusion {
namespace {

Site site_of(const toml::source_region &region, const std::string &path) {
  return {path.c_str(), static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

std::optional<ParamValue> value_of(const toml::node &node) {
  if (const auto *truth = node.as_boolean())
    return truth->get();
  if (const auto *integer = node.as_integer())
    return Index{integer->get()};
  if (const auto *real = node.as_floating_point())
    return real->get();
  if (const auto *text = node.as_string())
    return text->get();
  const toml::array *array = node.as_array();
  if (!array)
    return {};
  std::vector<double> items;
  for (const toml::node &item : *array) {
    if (const auto *integer = item.as_integer())
      items.push_back(static_cast<double>(integer->get()));
    else if (const auto *real = item.as_floating_point())
      items.push_back(real->get());
    else
      return {};
  }
  return items;
}

/// toml++ recurses once for each part of a key such as `a.b.c`, with no limit. This counts the
/// points that lead to a quote or, past a word, to another point, as none in a list of reals does.
bool has_endless_keys(std::string_view text) {
  constexpr int most_points = 5000;
  int points = 0;
  for (std::size_t point = text.find('.'); point < text.size(); point = text.find('.', point + 1)) {
    const std::size_t end = text.find_first_of(".\"',\n", point + 1);
    if (end < text.size())
      points += text[end] == '"' || text[end] == '\'' || (text[end] == '.' && end > point + 1);
  }
  return points > most_points;
}

} // namespace

std::string load_params_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char c = 0; file.get(c);)
    text += c;
  if (!file.eof())
    throw Error(fmt::format("cannot read the params file '{}': {}", path, std::strerror(errno)));
  return text;
}

void apply_params_file(Params &params, std::string_view text, const std::string &path) {
  if (has_endless_keys(text))
    throw usage_error(
        fmt::format("'{}' has thousands of dotted names; write `name = value` lines", path));
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error &error) {
    throw Error(fmt::format("this is not valid TOML in UTF-8: {}", error.description()),
                site_of(error.source(), path), exit_usage);
  }
  for (const auto &[key, node] : table) {
    const Site site = site_of(key.source(), path);
    const std::optional<ParamValue> value = value_of(node);
    if (!value)
      throw Error(fmt::format("'{}' must be a number, true, false, text or a list of numbers; "
                              "write `name = value` lines, with no [sections]",
                              key.str()),
                  site, exit_usage);
    params.set(key.str(), *value, site);
  }
}

} // namespace fusion
