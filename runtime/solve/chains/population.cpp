#include "solve/chains/population.h"

#include "core/underflow.h"
#include "run/run.h"

#include <atomic>
#include <bit>
#include <xxhash.h>

namespace fusion::solve::chains {
namespace {

using banded::Verdict;

constexpr Index groups_in_task = 16, fewest_threaded_reals = 1 << 16;
/// With fewer lines than this, a vector is no quicker than one line after another.
constexpr Index fewest_in_group = 4;

std::uint64_t hash_of(Index diagonal, const Chain &chain, Index point, Index velocity,
                      Number value) {
  const std::array<Index, 7> words = {diagonal,
                                      chain.first,
                                      chain.step,
                                      point,
                                      velocity,
                                      std::bit_cast<Index>(value.real()),
                                      std::bit_cast<Index>(value.imag())};
  return XXH3_64bits(words.data(), sizeof words);
}

} // namespace

Population::Population(const Schedule &schedule, int rank)
    : schedule(schedule), form(schedule.chains.form), velocity(schedule.velocity_of(rank)),
      leads(schedule.seat_of[rank] % schedule.team_size == 0),
      values{velocity.count() < fewest_in_group ? 1 : lines::group_lanes, true},
      groups(form.eliminated.empty() ? 0 : (velocity.count() + values.lanes - 1) / values.lanes),
      first_place(schedule.chains_of(schedule.seat_of[rank]).begin),
      store_buffer(form.system.run.memory), scratch_buffer(form.system.run.memory),
      sums_buffer(form.system.run.memory) {
  for (int d = 0; d < std::ssize(form.diagonals); ++d)
    blocks[static_cast<int>(form.block_of(form.diagonals[d]))].push_back(d);
  Index cells = 0;
  for (Index place = first_place; place < schedule.chains_of(schedule.seat_of[rank]).end; ++place) {
    const Chain &chain = schedule.chain(place);
    const Index rows = schedule.rows_of(place).size();
    for (Index group = 0; group < groups; group += groups_in_task, sums_size += rows)
      tasks.push_back(
          {std::ssize(jobs), {group, std::min(group + groups_in_task, groups)}, sums_size});
    jobs.push_back(
        {&chain, cells, schedule.rows_of({first_place, place}).size(), rows, {}, 0, 0, {}});
    cells += chain.figure->cells;
  }
  lay_out(false);
}

void Population::lay_out(bool pivots) {
  store_size = 0;
  for (Job &job : jobs) {
    const Figure &figure = *job.chain->figure;
    job.band = {figure.points * std::ssize(form.eliminated),
                figure.lower,
                figure.upper,
                values,
                pivots,
                widest_vector_bits()};
    job.group_size = job.band.group_size();
    job.strands.resize(form.diagonals.size());
    for (const Block block : {Block::c, Block::b})
      for (const int d : blocks[static_cast<int>(block)]) {
        job.strands[d] = job.group_size;
        job.group_size +=
            figure.points * banded::CellForm{values.lanes, schedule.chains.is_complex[d]}.size();
      }
    job.start = std::exchange(store_size, store_size + groups * job.group_size);
    const Index wanted = 2 * vector_size(job) + Slab::most_columns * job.rows * values.size();
    scratch_size = std::max(scratch_size, (wanted / lines::group_lanes + 1) * lines::group_lanes);
  }
}

Index Population::forecast_bytes() const {
  return (store_size + form.system.run.threads * scratch_size + 2 * sums_size) *
         Index{sizeof(double)};
}

Index Population::flag_of(const Job &job, Index group, int diagonal) const {
  return ((&job - jobs.data()) * groups + group) * std::ssize(form.diagonals) + diagonal;
}

Strand Population::strand_of(const Job &job, Index group, int diagonal) const {
  const Figure &figure = *job.chain->figure;
  return {group_of(job, group) + job.strands[diagonal],
          {values.lanes, schedule.chains.is_complex[diagonal]},
          figure,
          figure.reads[diagonal],
          std::ssize(form.eliminated),
          job.band.vector_bits};
}

template <class Action>
void Population::for_each_group(const Action &action) const {
#pragma omp parallel for schedule(dynamic) if (store_size >= fewest_threaded_reals)
  for (const Task &task : tasks)
    for (Index group = task.groups.begin; group < task.groups.end; ++group)
      action(task, jobs[task.job], group);
}

template <class Action>
void Population::for_each_value(const Job &job, const Rack &rack, const Action &action) const {
  const Index stride = lines::stride_along(*rack.array, form.line_axis);
  for (Index cell = 0, point = 0; cell < job.chain->figure->cells; ++cell) {
    const Row line = {rack.cell(form, job.chain->cell(cell), job.first_cell + cell), stride};
    for (Index i = 0; i < form.line_points; ++i)
      action(line.at<Number>(i), point++);
  }
}

void Population::carry(bool inwards, const Job &job, Index group, const Rack &rack, double *cells,
                       Index step) const {
  Index offsets[lines::group_lanes];
  velocity.locate(*rack.array, group * values.lanes, values.lanes, offsets);
  const Index stride = lines::stride_along(*rack.array, form.line_axis);
  for (const Figure::Run &run : job.chain->figure->runs) {
    std::byte *line = rack.cell(form, job.chain->cell(run.cell), job.first_cell + run.cell);
    (inwards ? lines::gather : lines::scatter)(
        {0, 1, values.lanes, job.band.vector_bits},
        {cells + run.position * step, true, run.step * step, 0},
        {line + run.first * stride, Element::complex, stride, offsets}, run.count);
  }
}

void Population::carry_vector(bool inwards, const Job &job, Index group,
                              std::span<const Rack> racks, double *vector) const {
  for (Index e = 0; e < std::ssize(form.eliminated); ++e)
    carry(inwards, job, group, racks[form.eliminated[e]], vector + e * values.size(),
          std::ssize(form.eliminated) * values.size());
}

void Population::clear(bool pivots) {
  lay_out(pivots);
  store = store_buffer.reals(store_size);
  scratch = scratch_buffer.reals(form.system.run.threads * scratch_size);
  is_zero.resize(jobs.size() * groups * form.diagonals.size());
  hash = 0;
  for_each_group([&](const Task &, const Job &job, Index group) {
    std::fill_n(group_of(job, group), job.group_size, 0.0);
  });
}

void Population::pack_group(const Job &job, Index group, int d, const double *weights) {
  const Diagonal &diagonal = form.diagonals[d];
  const Figure &figure = *job.chain->figure;
  const Block kind = form.block_of(diagonal);
  const Index block = std::ssize(form.eliminated), size = values.size();
  const Index row = form.place_of(diagonal.row), column = form.place_of(diagonal.column);
  const int parts = schedule.chains.is_complex[d] ? 2 : 1;
  // The last point fills a group's spare lanes, and must be summed only once.
  const Index lanes = std::min<Index>(
      values.lanes, kind == Block::c ? velocity.count() - group * values.lanes : values.lanes);
  bool any = false;
  for (Index p = 0; p < figure.points; ++p) {
    const auto [point, sign] = figure.reads[d][p];
    if (sign == 0)
      continue;
    const Index from = figure.positions[p] * block + row,
                to = figure.positions[point] * block + column;
    double *cell =
        group_of(job, group) +
        (kind == Block::a ? (from * job.band.width() + job.band.below() + to - from) * size
                          : job.strands[d] + p * parts * values.lanes);
    const double *weight = weights + figure.positions[p] * size;
    for (Index first = 0; first < Index{parts} * values.lanes; first += values.lanes)
      for (Index lane = first; lane < first + lanes; ++lane) {
        cell[lane] += sign * weight[lane];
        any |= weight[lane] != 0;
      }
  }
  is_zero[flag_of(job, group, d)] = static_cast<char>(!any);
}

std::uint64_t Population::hash_group(const Job &job, Index group, int diagonal,
                                     const double *weights) const {
  Index strides[max_rank], numbers[lines::group_lanes], stride = 1;
  for (int dim = velocity.rank - 1; dim >= 0; --dim)
    strides[dim] = std::exchange(stride, stride * form.velocity.box[dim].size());
  velocity.locate(strides, group * values.lanes, values.lanes, numbers);
  const Index lanes = std::min<Index>(values.lanes, velocity.count() - group * values.lanes);
  std::uint64_t sum = 0;
  for (Index p = 0; p < job.chain->figure->points; ++p, weights += values.size())
    for (Index lane = 0; lane < lanes; ++lane)
      sum += hash_of(diagonal, *job.chain, p, numbers[lane],
                     {weights[lane], weights[values.lanes + lane]});
  return sum;
}

void Population::pack(int diagonal, const Rack &weights) {
  const bool hashes = form.system.run.options.takes_checkpoints() && !form.kept.empty();
  if (form.block_of(form.diagonals[diagonal]) == Block::d) {
    std::vector<Number> &kept = direct[diagonal] = {};
    for (const Job &job : std::span(jobs).first(leads ? jobs.size() : 0))
      for_each_value(job, weights, [&](Number value, Index point) {
        kept.push_back(value);
        hash += hashes ? hash_of(diagonal, *job.chain, point, 0, value) : 0;
      });
    return;
  }
  for_each_group([&](const Task &, const Job &job, Index group) {
    double *cells = own_scratch();
    carry(true, job, group, weights, cells, values.size());
    pack_group(job, group, diagonal, cells);
    if (hashes)
      std::atomic_ref(hash) += hash_group(job, group, diagonal, cells);
  });
}

Finding Population::factor() {
  Finding worst;
  for_each_group([&](const Task &, const Job &job, Index group) {
    const Verdict verdict = banded::factor(job.band, group_of(job, group), 1, own_scratch());
    if (verdict != Verdict::sound) {
#pragma omp critical
      worst.include({verdict, job.chain - schedule.chains.all.data()});
    }
  });
  return worst;
}

void Population::add_all_moments(const Job &job, Index group, const double *vector,
                                 double *sums) const {
  for (const int d : blocks[static_cast<int>(Block::c)])
    if (!is_zero[flag_of(job, group, d)])
      add_moments(strand_of(job, group, d),
                  vector + form.place_of(form.diagonals[d].column) * values.size(),
                  sums + form.place_of(form.diagonals[d].row) * job.chain->figure->points *
                             values.size());
}

void Population::add_direct_part(const Job &job, Interval columns, Number *entries) const {
  const Figure &figure = *job.chain->figure;
  const Index line = form.line_points, first = job.first_cell * line;
  for (const auto &[d, weights] : direct) {
    const Diagonal &diagonal = form.diagonals[d];
    const Index first_row = form.place_of(diagonal.row) * figure.points;
    for (Index p = 0; p < figure.points && diagonal.role != Diagonal::spreads; ++p) {
      const auto [point, sign] = figure.reads[d][p];
      const Index column = form.place_of(diagonal.column) * figure.points + point;
      const Number weight = static_cast<double>(sign) * weights[first + p];
      const auto add = [&](Index row, Number entry) {
        const Index wanted = columns.begin == job.rows && row == column ? job.rows : column;
        if (wanted >= columns.begin && wanted < columns.end)
          entries[(wanted - columns.begin) * job.rows + row] += entry;
      };
      const bool is_wanted =
          columns.begin == job.rows || (column >= columns.begin && column < columns.end);
      if (sign == 0 || !is_wanted)
        continue;
      if (diagonal.role == Diagonal::plain) {
        add(first_row + p, weight);
        continue;
      }
      const std::vector<Number> &shares = direct.at(diagonal.sum);
      for (Index q = p / line * line; q < (p / line + 1) * line; ++q)
        if (shares[first + q] != 0.0)
          add(first_row + q, shares[first + q] * weight);
    }
  }
}

void Population::respond(const Slab &slab, Number *columns) {
  const Job &job = jobs[slab.place - first_place];
  const Figure &figure = *job.chain->figure;
  const Index count = slab.columns.size(), size = values.size();
  std::fill_n(columns, count * job.rows, 0.0);
  if (leads)
    add_direct_part(job, slab.columns, columns);
  if (slab.columns.begin == job.rows)
    return;
  // The diagonals and points of B that read each column.
  std::vector<std::pair<int, Index>> readers[Slab::most_columns];
  for (const int d : blocks[static_cast<int>(Block::b)])
    for (Index p = 0; p < figure.points; ++p)
      if (const Index column = form.place_of(form.diagonals[d].column) * figure.points +
                               figure.reads[d][p].point - slab.columns.begin;
          figure.reads[d][p].sign != 0 && column >= 0 && column < count)
        readers[column].emplace_back(d, p);

  // A response dies away along a chain.
  const Underflow underflow(true);
  double *vector = own_scratch(), *sums = vector + vector_size(job);
  std::fill_n(sums, count * job.rows * size, 0.0);
  for (Index group = 0; group < groups; ++group)
    for (Index column = 0; column < count; ++column) {
      std::fill_n(vector, vector_size(job), 0.0);
      for (const auto &[d, p] : readers[column]) {
        const Strand strand = strand_of(job, group, d);
        double *cell =
            vector +
            (figure.positions[p] * strand.block + form.place_of(form.diagonals[d].row)) * size;
        for (Index i = 0; i < strand.cell.size(); ++i)
          cell[i] -= strand.weights[p * strand.cell.size() + i];
      }
      substitute(job.band, group_of(job, group), {vector, 1, values});
      add_all_moments(job, group, vector, sums + column * job.rows * size);
    }
  add_lanes(sums, values.lanes, count * job.rows, columns);
}

void Population::take_moments(std::span<const Rack> right_sides, Number *field) {
  auto *totals = reinterpret_cast<Number *>(sums_buffer.reals(2 * sums_size));
  for_each_group([&](const Task &task, const Job &job, Index group) {
    double *vector = own_scratch(), *sums = vector + vector_size(job);
    if (group == task.groups.begin)
      std::fill_n(sums, job.rows * values.size(), 0.0);
    carry_vector(true, job, group, right_sides, vector);
    substitute(job.band, group_of(job, group), {vector, 1, values});
    add_all_moments(job, group, vector, sums);
    if (group + 1 < task.groups.end)
      return;
    std::fill_n(totals + task.first_sum, job.rows, 0.0);
    add_lanes(sums, values.lanes, job.rows, totals + task.first_sum);
  });
  for (const Job &job : jobs) {
    std::fill_n(field + job.first_row, job.rows, 0.0);
    for (Index k = 0; k < std::ssize(form.kept) && leads; ++k)
      for_each_value(job, right_sides[form.kept[k]], [&](Number value, Index point) {
        field[job.first_row + k * job.chain->figure->points + point] = value;
      });
  }
  for (const Task &task : tasks)
    for (Index row = 0; row < jobs[task.job].rows; ++row)
      field[jobs[task.job].first_row + row] -= totals[task.first_sum + row];
}

double Population::finish(std::span<const Rack> right_sides, std::span<const Rack> results,
                          const Number *field, bool measures) {
  double error = 0;
  for (const Job &job : jobs)
    for (Index k = 0; k < std::ssize(form.kept); ++k)
      for_each_value(job, results[form.kept[k]], [&](Number &value, Index point) {
        value = field[job.first_row + k * job.chain->figure->points + point];
        if (!std::isfinite(value.real()) || !std::isfinite(value.imag()))
          error = INFINITY;
      });
  for_each_group([&](const Task &, const Job &job, Index group) {
    double *vector = own_scratch(), *given = vector + vector_size(job);
    carry_vector(true, job, group, right_sides, vector);
    for (const int d : blocks[static_cast<int>(Block::b)])
      if (!is_zero[flag_of(job, group, d)])
        subtract_sources(strand_of(job, group, d),
                         field + job.first_row +
                             form.place_of(form.diagonals[d].column) * job.chain->figure->points,
                         vector + form.place_of(form.diagonals[d].row) * values.size());
    if (measures)
      std::copy_n(vector, vector_size(job), given);
    const bool is_finite = substitute(job.band, group_of(job, group), {vector, 1, values});
    carry_vector(false, job, group, results, vector);
    if (is_finite && !measures)
      return;
    const double own =
        is_finite ? residual(job.band, group_of(job, group), {vector, 1, values}, given) : INFINITY;
#pragma omp critical
    error = std::max(error, own);
  });
  return error;
}

} // namespace fusion::solve::chains
