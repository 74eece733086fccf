#include "profile/timers.h"

#include <algorithm>

namespace fusion {

int Timers::add(std::string_view name, std::string_view kind, Site site) {
  timers.push_back({std::string(name), std::string(kind), site});
  timers.back().trace = trace ? &*trace : nullptr;
  return static_cast<int>(timers.size()) - 1;
}

Timer &Timers::find(std::string_view name, std::string_view kind, Site site) {
  for (Timer &timer : timers)
    if (timer.site.line == site.line && timer.site.column == site.column && timer.kind == kind &&
        timer.name == name)
      return timer;
  return timers[add(name, kind, site)];
}

double Timers::seconds_of(std::string_view kind) const {
  double seconds = 0;
  for (const Timer &timer : timers)
    seconds += timer.kind == kind ? timer.seconds : 0;
  return seconds;
}

std::vector<Report::Region> Timers::summarise(Communicator &ranks) const {
  std::vector<double> most, total;
  for (const Timer &timer : timers) {
    most.insert(most.end(), {static_cast<double>(timer.calls), timer.seconds, -timer.seconds});
    total.insert(total.end(), {timer.bytes, timer.flops});
  }
  ranks.combine(total.data(), std::ssize(total), Element::real, Combiner::sum);
  ranks.combine(most.data(), std::ssize(most), Element::real, Combiner::max);
  std::vector<Report::Region> regions;
  for (std::size_t i = 0; i < timers.size(); ++i)
    if (const Timer &timer = timers[i]; most[3 * i] > 0)
      regions.push_back({timer.name, timer.kind, timer.site.file ? timer.site.file : "",
                         timer.site.line, static_cast<Index>(most[3 * i]), most[3 * i + 1],
                         -most[3 * i + 2], total[2 * i], total[2 * i + 1]});
  std::ranges::sort(regions, std::greater(), &Report::Region::seconds);
  return regions;
}

} // namespace fusion
