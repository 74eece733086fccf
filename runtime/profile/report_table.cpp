#include "core/text.h"
#include "profile/report.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

constexpr std::size_t most_rows = 12;

/// In thousands of millions a second, and as a share of its roof.
std::string format_rate(const Report &report, const Report::Region &region, bool of_flops) {
  if (!region.has_rates())
    return "";
  const double rate = (of_flops ? region.flops : region.bytes) / region.seconds;
  std::string text = fmt::format("{:.1f}", rate / 1e9);
  if (!report.roofs)
    return text;
  const double roof = of_flops ? report.roofs->flops : report.roofs->bytes;
  return fmt::format("{} {:>4.0f}%", text, 100 * rate / roof);
}

std::string format_regions(const Report &report) {
  if (report.regions.empty())
    return "";
  constexpr auto row = "{:>10} {:>10} {:>9} {:>13} {:>13} {:>5}  {:<9} {}\n";
  std::string text =
      fmt::format(row, "seconds", "fastest", "calls", "GB/s", "GFlop/s", "line", "kind", "name");
  const std::size_t shown = std::min(report.regions.size(), most_rows);
  for (std::size_t i = 0; i < shown; ++i) {
    const Report::Region &region = report.regions[i];
    text += fmt::format(row, fmt::format("{:.4f}", region.seconds),
                        fmt::format("{:.4f}", region.fastest_seconds), region.calls,
                        format_rate(report, region, false), format_rate(report, region, true),
                        region.line, region.kind, region.name);
  }
  if (shown < report.regions.size())
    text += fmt::format("  and {} more, which --report lists\n", report.regions.size() - shown);
  return text;
}

std::string format_solve(const Report::Solve &solve) {
  std::string text =
      fmt::format("solve {} (line {}) by {}: {} in {:.3g} s, {} in {:.3g} s", solve.name,
                  solve.line, solve.method, counted(solve.set_ups, "set-up"), solve.set_up_seconds,
                  counted(solve.calls, "solve"), solve.solve_seconds);
  if (solve.iterations > 0)
    text += fmt::format(", at most {}", counted(solve.iterations, "iteration"));
  if (solve.residual)
    text += fmt::format(", residual {:.2g}", *solve.residual);
  if (solve.factor_entries)
    text += fmt::format(", {} factor entries", *solve.factor_entries);
  for (const auto &[method, reason] : solve.abandoned)
    text += fmt::format("\n  {} gave way: {}", method, reason);
  return text + '\n';
}

} // namespace

std::vector<std::string> spell_splits(const std::vector<Report::Split> &splits) {
  std::vector<std::string> grids;
  for (const Report::Split &split : splits) {
    std::vector<std::string> cuts;
    for (const auto &[axis, parts] : split.parts)
      if (parts > 1)
        cuts.push_back(fmt::format("{}:{}", axis, parts));
    if (!cuts.empty())
      grids.push_back(fmt::format("{}={}", split.layout, join(cuts, ",")));
  }
  return grids;
}

std::string format_table(const Report &report) {
  std::string splits;
  for (const std::string &grid : spell_splits(report.splits))
    splits += ", split " + grid;
  std::string text = format_regions(report);
  for (const Report::Solve &solve : report.solves)
    text += format_solve(solve);
  text +=
      fmt::format("{}: {} in {:.3g} s, after {:.3g} s of set-up, on {} x {}{}\n", report.program,
                  counted(report.steps, "step"), report.stepping_seconds, report.setup_seconds,
                  counted(report.ranks, "rank"), counted(report.threads, "thread"), splits);
  text +=
      fmt::format("memory: {} a rank", show_bytes(static_cast<double>(report.memory_peak_bytes)));
  if (report.messages_sent > 0)
    text += fmt::format("; sent {} in {}", show_bytes(static_cast<double>(report.bytes_sent)),
                        counted(report.messages_sent, "message"));
  text += '\n';
  if (report.roofs)
    text += fmt::format("roofs: {:.1f} GB/s from memory, {:.0f} GFlop/s\n",
                        report.roofs->bytes / 1e9, report.roofs->flops / 1e9);
  if (const auto &efficiency = report.efficiency; efficiency && report.ranks * report.threads > 1)
    text +=
        fmt::format("parallel efficiency {:.0f}%: load balance {:.0f}%, communication {:.0f}%\n",
                    100 * efficiency->parallel, 100 * efficiency->load_balance,
                    100 * efficiency->communication);
  const std::string advice = advise(report);
  return advice.empty() ? text : fmt::format("{}advice: {}\n", text, advice);
}

} // namespace fusion
