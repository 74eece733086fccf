// Fuzzes a program's command line, which the input gives a word a line.
#include "core/command_line.h"
#include "sample.h"
#include "solve/petsc/options.h"

#include <sstream>

using namespace fusion;

static void sort_petsc_options(const std::vector<std::string> &words) {
  solve::Settings settings{};
  settings.command_line = words;
  settings.prefix = "u_";
  // A spec's own options are one text.
  settings.options = words.empty() ? "" : words.back();
  try {
    solve::petsc::sort_options(settings, {"u_par_"});
  } catch (const solve::Failure &failure) {
    require(!failure.reason.empty());
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  std::vector<std::string> words;
  std::istringstream lines(std::string(data, size));
  for (std::string line; std::getline(lines, line);)
    words.push_back(line);
  std::vector<Text> argv = {sample.name};
  for (const std::string &word : words)
    argv.push_back(word.c_str());

  allow_usage_error([&] {
    const Options options = parse_command_line(sample, argv.size(), argv.data());
    if (!options.answer.empty())
      return;
    require(static_cast<std::size_t>(options.integrals) < integrals_names.size());
    require(!options.out.empty() && options.planned_ranks >= 0 && options.trial_steps >= 0);
    sort_petsc_options(options.petsc_options);
    Params params(sample.params);
    for (const std::string &setting : options.settings)
      params.set(setting);
  });
  return 0;
}
