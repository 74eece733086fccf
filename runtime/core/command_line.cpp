#include "core/command_line.h"

#include "core/durations.h"
#include "core/error.h"
#include "core/params.h"
#include "core/text.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

/// A plan holds some boxes for each rank.
constexpr int most_planned_ranks = 1 << 22;

std::string describe_params(const Program &program) {
  if (program.params.size() == 0)
    return "This program has no params.";
  std::string text = "Params, with their defaults:";
  for (const ParamInfo &param : program.params) {
    const std::string line =
        fmt::format("{:<27} {:<5} {}{}", fmt::format("{}={}", param.name, param.spelling),
                    type_name(param.type), param.fixed ? "(fixed when compiled) " : "",
                    param.comment ? param.comment : "");
    text.append("\n  ").append(trim(line));
  }
  return text;
}

ExchangeKind exchange_named(const std::string &name) {
  const std::vector<std::string> known(exchange_names.begin(), exchange_names.end());
  const auto found = std::ranges::find(known, name);
  if (found == known.end())
    throw usage_error(
        fmt::format("--exchange: there is no exchange '{}'{}", name, suggest(name, known)));
  return static_cast<ExchangeKind>(found - known.begin());
}

} // namespace

Options parse_command_line(const Program &program, int argc, const char *const *argv) {
  Options options;
  options.out = std::string(program.name) + ".out";

  CLI::App app(program.description ? program.description : "", program.name);
  const auto add = [&](const char *name, auto &value, const char *type, const std::string &help) {
    return app.add_option(name, value, help)->type_name(type)->check([](const std::string &given) {
      return std::string(given.empty() ? "the value is empty" : "");
    });
  };
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version",
                       fmt::format("{} (fusionc {})", program.name, program.compiler_version),
                       "Show the version of the compiler that made this program");
  add("settings", options.settings, "name=value", "Set a param; a list is name=[1,0.01]");
  add("--params", options.params_file, "FILE", "Read params from TOML; the command line wins");
  add("--out", options.out, "DIR", "Where results go (default " + options.out + ")");
  app.add_flag("--overwrite", options.overwrite, "Replace earlier results in --out");
  std::string interval, walltime;
  add("--checkpoint-every", interval, "STEPS|TIME",
      "Take a checkpoint so often, as in 500 or 30m, and one at the end");
  app.add_flag("--restart", options.restart,
               "Go on from the newest whole checkpoint in --out, or start afresh if it has none");
  add("--walltime", walltime, "TIME",
      "Stop with a checkpoint and status 75 before this time, as in 23:50:00, is up");
  add("--stage", options.stage, "DIR",
      "Copy checkpoints to this node's DIR, and write them to --out in the background");
  add("--split", options.wishes.splits, "NAME=AXIS:N,...", "Fix a decomposition's process grid")
      ->allow_extra_args(false);
  add("--prefer", options.wishes.prefer, "AXIS,...", "The order in which axes are split");
  std::string exchange = exchange_names[0];
  add("--exchange", exchange, "HOW", "auto, pairwise, isend, alltoallv, alltoallw or shared");
  const std::vector<std::string> strategies(integrals_names.begin(), integrals_names.end());
  std::string integrals = strategies[0];
  add("--integrals", integrals, "HOW", "Sums over split axes: auto, reduce (across ranks) or local")
      ->check(CLI::IsMember(strategies).description(""));
  add("--solver", options.solvers, "NAME=METHOD",
      "Solve for NAME by another method; PETSc options follow --, with the prefix NAME_")
      ->allow_extra_args(false);
  const auto add_count = [&](const char *name, Index &value, Index most, const char *help) {
    return add(name, value, "N", help)->check(CLI::Range(Index{1}, most).description(""));
  };
  add_count("--tile-kib", options.tile_kib, 1 << 20,
            "The data in a tile, in KiB (default: a quarter of a core's L2 cache)");
  add_count("--time-depth", options.time_depth, 1024, "The most steps in a tile (default 32)");
  add_count("--trial", options.trial_steps, Index{1} << 40,
            "Take only so many steps, to time them, and write no results")
      ->excludes("--restart", "--checkpoint-every", "--walltime", "--stage");
  add("--report", options.report_file, "FILE", "Write the timing report as JSON");
  add("--trace", options.trace_file, "FILE", "Write a timeline that Perfetto opens");
  CLI::Option *dry_run = app.add_flag("--dry-run", options.dry_run,
                                      "Forecast the splits, memory and traffic, and run nothing");
  add("--ranks", options.planned_ranks, "N", "Forecast for so many ranks instead")
      ->check(CLI::Range(1, most_planned_ranks).description(""))
      ->needs(dry_run);
  app.add_flag("--json", options.json, "Print the forecast as JSON")->needs(dry_run);
  std::string progress = "auto";
  const std::vector<std::string> styles = {"auto", "bar", "lines", "none"};
  add("--progress", progress, "STYLE", "auto, bar, lines or none")
      ->check(CLI::IsMember(styles).description(""));

  // Params may follow `--` too, and never start with a dash.
  const char *const *end = argv + argc, *const *mark = std::find(argv, end, std::string_view("--"));
  if (end - mark > 1 && mark[1][0] == '-') {
    options.petsc_options.assign(mark + 1, end);
    argc = static_cast<int>(mark - argv);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp &) {
    options.answer = fmt::format("{}\n\n{}", trim(app.help()), describe_params(program));
  } catch (const CLI::CallForVersion &version) {
    options.answer = version.what();
  } catch (const CLI::ParseError &error) {
    throw usage_error(fmt::format("{}; see --help", error.what()));
  }
  options.progress =
      static_cast<ProgressStyle>(std::ranges::find(styles, progress) - styles.begin());
  options.integrals =
      static_cast<Integrals>(std::ranges::find(strategies, integrals) - strategies.begin());
  options.exchange = exchange_named(exchange);
  if (const std::optional<Index> steps = parse_steps(interval, "--checkpoint-every"))
    options.checkpoint_steps = *steps;
  else if (!interval.empty())
    options.checkpoint_seconds = parse_duration(interval, "--checkpoint-every");
  if (!walltime.empty())
    options.walltime = parse_duration(walltime, "--walltime");
  return options;
}

} // namespace fusion
