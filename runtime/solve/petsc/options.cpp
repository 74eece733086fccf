#include "solve/petsc/options.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace fusion::solve::petsc {
namespace {

/// Splits at spaces, but not within quotes.
std::vector<std::string> words_of(const std::string &text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char letter : text)
    if (letter == quote)
      quote = 0;
    else if (!quote && (letter == '"' || letter == '\''))
      quote = letter;
    else if (quote || !std::isspace(static_cast<unsigned char>(letter)))
      words.back() += letter;
    else
      words.emplace_back();
  std::erase(words, "");
  return words;
}

/// A negative number is a value.
bool is_name(const std::string &word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
         !std::isdigit(static_cast<unsigned char>(word[1]));
}

/// PETSc's own parser passes over stray words.
OptionValues parse(const std::vector<std::string> &words) {
  OptionValues values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_name(words[i]))
      throw Failure{Failure::unavailable,
                    fmt::format("'{}' is neither an option of PETSc's, which starts with '-', nor "
                                "the value of one",
                                words[i])};
    std::string &value = values[words[i]];
    value = i + 1 < words.size() && !is_name(words[i + 1]) ? words[++i] : "";
  }
  return values;
}

} // namespace

SortedOptions sort_options(const Settings &settings, std::vector<std::string> prefixes) {
  // One name may begin another, as `u` does `u_par`.
  prefixes.push_back(settings.prefix);
  std::ranges::sort(prefixes, std::greater(), &std::string::size);
  SortedOptions options = {parse(words_of(settings.options)), {}};
  for (const auto &[name, value] : parse(settings.command_line)) {
    const std::string bare = name.substr(1);
    const auto prefix =
        std::ranges::find_if(prefixes, [&](const std::string &it) { return bare.starts_with(it); });
    if (prefix == prefixes.end())
      options.global[name] = value;
    else if (*prefix == settings.prefix)
      options.own["-" + bare.substr(prefix->size())] = value;
  }
  return options;
}

} // namespace fusion::solve::petsc
