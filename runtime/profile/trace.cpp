#include "profile/trace.h"

#include "io/relay.h"
#include "profile/timers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fusion {

Trace::Trace(const Communicator &ranks, int threads) : threads(threads) {
  ranks.barrier();
  origin = Context::now();
}

/// Each event follows a comma, but for the first of all.
std::string Trace::describe(int rank) const {
  std::string text;
  const auto append = [&](const nlohmann::ordered_json &event) {
    text += rank == 0 && text.empty() ? "" : ",\n";
    text += event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  for (int thread = 0; thread < std::ssize(threads); ++thread) {
    const auto name = [&](Text what, const std::string &label) {
      append({{"name", what},
              {"ph", "M"},
              {"pid", rank},
              {"tid", thread},
              {"args", {{"name", label}}}});
    };
    if (thread == 0)
      name("process_name", fmt::format("rank {}", rank));
    name("thread_name", fmt::format("thread {}", thread));
    // Whole nanoseconds, so that rounding cannot make an event outlast the one that holds it.
    const auto nanoseconds = [&](double time) { return std::round(1e9 * (time - origin)); };
    for (const auto &[timer, begin, end] : threads[thread].events)
      append({{"name", timer->name},
              {"cat", timer->kind},
              {"ph", "X"},
              {"pid", rank},
              {"tid", thread},
              {"ts", nanoseconds(begin) / 1e3},
              {"dur", (nanoseconds(end) - nanoseconds(begin)) / 1e3},
              {"args", {{"line", timer->site.line}}}});
  }
  return text;
}

void Trace::write(Communicator &ranks, const std::string &path) const {
  const auto is_full = [](const Thread &thread) { return thread.events.size() == most_events; };
  if (ranks.most(std::ranges::any_of(threads, is_full)) && ranks.is_root())
    fmt::print(stderr, "warning: the trace holds only the first {} events of each thread\n",
               most_events);
  const std::string own = describe(ranks.rank());
  const auto collect = [&](std::ostream *file) {
    relay::funnel(ranks, std::as_bytes(std::span(own)), [&](int, std::span<std::byte> events) {
      file->write(reinterpret_cast<const char *>(events.data()), std::ssize(events));
    });
  };
  ranks.together([&] {
    if (!ranks.is_root())
      return collect(nullptr);
    write_text_file(path, "trace", [&](std::ostream &file) {
      collect(&(file << "{\"traceEvents\": [\n"));
      file << "\n]}\n";
    });
  });
}

} // namespace fusion
