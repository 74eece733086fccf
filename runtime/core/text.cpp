#include "core/text.h"

#include <cmath>
#include <cstdlib>
#include <fmt/format.h>
#include <memory>

#ifndef FUSION_WITHOUT_UTF8PROC
#include <utf8proc.h>
#endif

namespace fusion {

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  if (trim(text).empty())
    return parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos)
      return parts;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string text;
  for (const std::string &part : parts)
    text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string normalised(std::string_view name) {
#ifdef FUSION_WITHOUT_UTF8PROC
  return std::string(name);
#else
  const std::string given(name);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void *)> result(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t *>(given.c_str())), std::free);
  // What is not UTF-8 matches no name, and is reported as it came.
  return result ? reinterpret_cast<const char *>(result.get()) : given;
#endif
}

std::string show(double value) {
  if (std::isnan(value))
    return "nan";
  const std::string text = fmt::format("{}", value);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string show(Complex value) {
  const std::string imaginary = show(value.im);
  return fmt::format("{}{}{}i", show(value.re), imaginary[0] == '-' ? "" : "+", imaginary);
}

std::string counted(Index count, Text noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string show_bytes(double bytes) {
  for (const char *unit : {"B", "kB", "MB", "GB", "TB"}) {
    if (bytes < 999.5)
      return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} PB", bytes);
}

} // namespace fusion
