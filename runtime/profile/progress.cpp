#include "profile/progress.h"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>
#include <unistd.h>

namespace fusion {
namespace {

constexpr double bar_interval = 0.2;
/// Lines come further apart as a run goes on, so that a long one has a short log.
constexpr double shortest_line_interval = 5, longest_line_interval = 600;
constexpr int bar_width = 20;

double in_range(double fraction) { return fraction > 0 ? std::min(fraction, 1.0) : 0; }

} // namespace

std::string describe_progress(double seconds, Index step, double time, double fraction,
                              Outset outset) {
  constexpr double longest_forecast = 1e9;
  fraction = in_range(fraction);
  std::string text =
      fmt::format("{:3}% step {}, t = {:.5g}, {:.3g} steps/s", static_cast<int>(100 * fraction),
                  step, time, static_cast<double>(step - outset.step) / seconds);
  if (const double done = fraction - in_range(outset.fraction); done * longest_forecast > seconds) {
    const auto left = static_cast<Index>(seconds * (1 - fraction) / done);
    text += fmt::format(", {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
  }
  return text;
}

Progress::Progress(ProgressStyle style) : style(style) {
  if (style == ProgressStyle::automatic)
    this->style = isatty(STDERR_FILENO) ? ProgressStyle::bar : ProgressStyle::lines;
}

void Progress::begin(double now, bool resumes) {
  if (!resumes)
    outset = Outset();
  began = now;
  next = now + (style == ProgressStyle::bar ? bar_interval : shortest_line_interval);
}

void Progress::update(double now, Index step, double time, double fraction) {
  if (!outset) {
    outset = {step, fraction};
    return begin(now, true);
  }
  if (now < next || style == ProgressStyle::none)
    return;
  std::string text = describe_progress(now - began, step, time, fraction, *outset);
  if (style == ProgressStyle::bar) {
    const std::string done(static_cast<std::size_t>(bar_width * in_range(fraction)), '#');
    // Wrapping is off while the bar is drawn, or a narrow terminal would scroll.
    text = fmt::format("\r\033[?7l[{:<{}}] {}\033[K\033[?7h", done, bar_width, text);
    drawn = true;
    next = now + bar_interval;
  } else {
    text += '\n';
    next = now + std::clamp((now - began) / 4, shortest_line_interval, longest_line_interval);
  }
  std::fputs(text.c_str(), stderr);
}

void Progress::erase() {
  if (drawn)
    std::fputs("\r\033[K", stderr);
  drawn = false;
}

} // namespace fusion
