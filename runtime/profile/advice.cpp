// Names a run's largest loss, and what to try.
#include "profile/report.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

/// Of the stepping. A smaller loss matters less than the slowest region does.
constexpr double notable_share = 0.1;
/// A kernel that moves its data at between these shares of the roof is taken to wait for memory.
constexpr double near_roof = 0.6, past_roof = 1.5;

struct Loss {
  double share;
  Text cause, remedy;
};

Loss largest_loss(const Report &report, const Report::Efficiency &efficiency) {
  const double ranks_busy = efficiency.communication * efficiency.rank_balance;
  return std::ranges::max(
      {Loss{1 - efficiency.communication, "waiting for messages",
            "give each rank more points, or let 'fusionc tune' try other splits and exchanges"},
       Loss{efficiency.communication - ranks_busy, "ranks with less work than others",
            "'fusionc plan' lists the rank counts that balance best"},
       Loss{ranks_busy - efficiency.parallel, "threads with nothing to do",
            "use fewer threads, or more ranks in their place"},
       Loss{report.file_seconds / report.stepping_seconds, "writing files",
            "write less often, or try 'stride' in outputs and --stage for checkpoints"}},
      {}, &Loss::share);
}

std::string remedy_for(const Report &report, const Report::Region &region) {
  const std::string halve = report.single ? "" : ", or --precision single";
  if (region.kind == "solve" || region.kind == "set-up")
    return "; try another method with --solver, or a looser 'rtol'";
  if (region.has_rates() && report.roofs) {
    const double share = region.bytes / region.seconds / report.roofs->bytes;
    if (share >= near_roof && share <= past_roof)
      return ", at about the speed of memory; see in 'fusionc explain' whether its steps are "
             "tiled, and try 'fusionc tune'" +
             halve;
  }
  return "; try 'fusionc tune'" + (region.has_rates() ? halve : "");
}

} // namespace

std::string advise(const Report &report) {
  if (!report.efficiency || !report.roofs || report.regions.empty())
    return "";
  if (const Loss loss = largest_loss(report, *report.efficiency); loss.share >= notable_share)
    return fmt::format("{:.0f}% of the stepping was lost to {}; {}", 100 * loss.share, loss.cause,
                       loss.remedy);
  const Report::Region &slowest = report.regions[0];
  return fmt::format("the {} of line {} took {:.0f}% of the run{}", slowest.kind, slowest.line,
                     100 * slowest.seconds / report.total_seconds, remedy_for(report, slowest));
}

} // namespace fusion
