#include "solve/chains/archive.h"

#include "io/checkpoint_folder.h"
#include "io/file.h"
#include "run/run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

namespace fusion::solve::chains {
namespace {

/// Modulo 2^64.
std::uint64_t sum_over(Communicator &ranks, std::uint64_t word) {
  constexpr unsigned half = 32;
  std::uint64_t halves[2] = {word >> half, word << half >> half};
  ranks.combine(halves, 2, Element::integer, Combiner::sum);
  return (halves[0] << half) + halves[1];
}

} // namespace

Archive::Archive(const Schedule &schedule, std::uint64_t fingerprint)
    : schedule(schedule), ranks(schedule.domain.communicator()), offsets{0} {
  const Form &form = schedule.chains.form;
  // The weights say nothing of where they read.
  std::vector<Index> shape = {static_cast<Index>(sum_over(ranks, fingerprint))};
  for (std::size_t d = 0; d < form.diagonals.size(); ++d) {
    const Diagonal &diagonal = form.diagonals[d];
    shape.insert(shape.end(),
                 {diagonal.row, diagonal.column, diagonal.steps, form.is_kept(diagonal.row)});
    if (diagonal.role != Diagonal::plain)
      shape.push_back(diagonal.sum);
    for (const auto [point, sign] : schedule.chains.all[0].figure->reads[d])
      shape.insert(shape.end(), {point, sign});
  }
  path = aid_path(form.system.run.results.checkpoint_folder(),
                  XXH3_64bits(shape.data(), shape.size() * sizeof(Index)));
  for (const Chain &chain : schedule.chains.all) {
    const Index rows = schedule.chains.rows_of(chain);
    offsets.push_back(offsets.back() + rows * rows * Index{sizeof(Number)});
  }
}

template <class Action>
void Archive::for_each_run(std::span<Number> entries, bool by_row, const Action &action) const {
  const Interval held = schedule.held(schedule.seat_of[ranks.rank()]),
                 places = schedule.chains_with(held);
  for (Index place = places.begin; place < places.end; ++place) {
    const Interval all = schedule.rows_of(place), rows = intersect(all, held);
    const Index step = by_row ? 1 : rows.size();
    for (Index row = rows.begin; row < rows.end; row += step) {
      action(offsets[schedule.order[place]] +
                 (row - all.begin) * all.size() * Index{sizeof(Number)},
             std::as_writable_bytes(entries.first(step * all.size())));
      entries = entries.subspan(step * all.size());
    }
  }
}

std::uint64_t Archive::checksum_of(std::span<Number> entries) const {
  std::uint64_t sum = 0;
  for_each_run(entries, true, [&](Index offset, std::span<std::byte> bytes) {
    sum += XXH3_64bits_withSeed(bytes.data(), bytes.size(), offset);
  });
  return sum_over(ranks, sum);
}

bool Archive::load(std::span<Number> entries) {
  std::uint64_t expected = 0;
  bool fails = false;
  try {
    const File file(path, O_RDONLY);
    for_each_run(entries, false,
                 [&](Index offset, std::span<std::byte> bytes) { file.read(offset, bytes); });
    file.read(offsets.back(), std::as_writable_bytes(std::span(&expected, 1)));
  } catch (const FileFailure &) {
    fails = true;
  }
  return is_saved = !ranks.most(fails) && !ranks.most(checksum_of(entries) != expected);
}

void Archive::save(std::span<Number> entries) {
  if (std::exchange(is_saved, true))
    return;
  const std::uint64_t checksum = checksum_of(entries);
  try {
    ranks.together([&] {
      explained(fmt::format("cannot write '{}'", path.string()), [&] {
        File file(path, O_WRONLY | O_CREAT);
        for_each_run(entries, false,
                     [&](Index offset, std::span<std::byte> bytes) { file.write(offset, bytes); });
        if (ranks.is_root())
          file.write(offsets.back(), std::as_bytes(std::span(&checksum, 1)));
        file.close();
      });
    });
  } catch (const Error &) {
    if (!ranks.is_root())
      return;
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    fmt::print(stderr,
               "warning: cannot write '{}', so a restart will build the response matrices again\n",
               path.string());
  }
}

} // namespace fusion::solve::chains
