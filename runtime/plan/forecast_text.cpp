#include "core/text.h"
#include "plan/forecast.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

constexpr std::size_t most_rows = 8;

std::string show_size(Index bytes) { return show_bytes(static_cast<double>(bytes)); }

std::string describe(const std::vector<Report::Split> &splits) {
  const std::vector<std::string> grids = spell_splits(splits);
  return grids.empty() ? "nothing is split" : join(grids, " ");
}

/// The first few items, a line each.
template <class Item, class Format>
std::string rows(const std::vector<Item> &items, Format format) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most_rows); ++i)
    text += "  " + format(items[i]) + "\n";
  if (items.size() > most_rows)
    text += fmt::format("  and {} more, which --json lists\n", items.size() - most_rows);
  return text;
}

std::string format_memory(const Forecast &forecast) {
  return fmt::format("memory: {} a rank, of which {} is buffers; in use at its peak:\n",
                     show_size(forecast.memory_bytes), show_size(forecast.buffer_bytes)) +
         rows(forecast.arrays, [](const Forecast::Holding &array) {
           return fmt::format("{:>10}  {}", show_size(array.bytes), array.name);
         });
}

std::string format_traffic(const Forecast &forecast) {
  const auto bytes = [&](Index total) { return show_bytes(forecast.per_step(total)); };
  std::string text =
      fmt::format("traffic: {} in {:.10g} messages a step, from all ranks, over {}\n",
                  bytes(forecast.bytes_sent), forecast.per_step(forecast.messages_sent),
                  counted(forecast.steps, "step"));
  text += rows(forecast.senders, [&](const Forecast::Sender &sender) {
    return fmt::format("{:>10}  line {:<4} {:<12} {}", bytes(sender.bytes), sender.line,
                       sender.kind, sender.name);
  });
  for (const std::string &reason : forecast.estimates)
    text += fmt::format("  this is an estimate: {}\n", reason);
  return text;
}

std::string format_supercells(const Forecast::Supercells &solve) {
  std::string text =
      fmt::format("solve {} (line {}): {} in {}; the heaviest rank sweeps {:.2f} times the mean\n",
                  solve.name, solve.line, counted(solve.cells, "cell"),
                  counted(solve.count, "supercell"), solve.heaviest_sweep);
  if (solve.matrix_bytes > 0)
    text += fmt::format("  {} of response matrices, of which the heaviest rank has {:.2f} times "
                        "the mean; --integrals {}\n",
                        show_size(solve.matrix_bytes), solve.heaviest_rows, solve.integrals);
  return text;
}

} // namespace

std::string format_text(const Forecast &forecast) {
  const Forecast::Division &own = forecast.division;
  std::string text = fmt::format("{} on {} x {}\nsplit: {}\nbalance: {:.1f}%\n", forecast.program,
                                 counted(own.ranks, "rank"), counted(forecast.threads, "thread"),
                                 describe(own.splits), 100 * own.balance);
  text += format_memory(forecast) + format_traffic(forecast);
  for (const Forecast::Supercells &solve : forecast.supercells)
    text += format_supercells(solve);
  return text + "nearby rank counts that balance best:\n" +
         rows(forecast.nearby, [](const Forecast::Division &other) {
           return fmt::format("{:>10}  {:5.1f}%  {}", other.ranks, 100 * other.balance,
                              describe(other.splits));
         });
}

} // namespace fusion
