#include "io/params_file.h"

#include "core/error.h"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
// Allows bare keys in any script, as the language's names are.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#include <toml++/toml.h>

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
