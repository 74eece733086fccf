#include "solve/petsc/assembly.h"

#include "solve/backend.h"

#include <algorithm>
#include <fmt/format.h>
#include <limits>
#include <numeric>

namespace fusion::solve::petsc {
namespace {

constexpr Index most_indices = std::numeric_limits<int>::max();

/// The slots that become unknowns. A filter that another link reads is among them, or else each
/// row would take the product of their lengths to write out.
std::vector<int> auxiliary_slots(const RealForm &form) {
  std::vector<bool> is_linked(form.rows() + form.slots.size());
  for (const int slot : form.link_rows.columns)
    is_linked[slot] = true;
  std::vector<int> result;
  for (int slot = form.rows(); slot < std::ssize(is_linked); ++slot)
    if (const Slot::Kind kind = form.slot(slot).kind;
        kind == Slot::sum || (kind == Slot::filtered && is_linked[slot]))
      result.push_back(slot);
  return result;
}

std::vector<Tap> all_taps(std::span<const Number> kernel) {
  std::vector<Tap> taps;
  for (int distance = 0; distance < std::ssize(kernel); ++distance)
    if (kernel[distance] != 0.0)
      taps.push_back({distance, kernel[distance]});
  return taps;
}

class Assembler {
public:
  Assembler(const RealForm &form, Likeness likeness, Communicator &ranks) : form(form) {
    if (likeness == Likeness::exact)
      auxiliaries = auxiliary_slots(form);
    const int extra = static_cast<int>(auxiliaries.size());
    numbers = global_numbers(form, form.rows() + extra, ranks);
    for (int i = 0; i < extra; ++i)
      numbers[auxiliaries[i]] = numbers[0] + form.rows() + i;
    for (const Filter &filter : form.filters)
      taps.push_back(likeness == Likeness::exact ? all_taps(filter.kernel)
                                                 : nearest_taps(*filter.convolver, filter.kernel));
    is_exact = likeness == Likeness::exact;
  }

  SparseRows assemble() {
    SparseRows matrix;
    matrix.columns.reserve(form.own_rows.columns.size());
    matrix.weights.reserve(form.own_rows.columns.size());
    for (int row = 0; row < form.rows(); ++row) {
      has_left_out = false;
      builder.add(numbers[row], 0);
      add_row(form.own_rows, row, 1);
      builder.append_to(matrix);
      if (has_left_out)
        fill_diagonal(matrix, numbers[row]);
    }
    for (const int slot : auxiliaries) {
      builder.add(numbers[slot], -1);
      add_definition(slot, 1);
      builder.append_to(matrix);
    }
    return matrix;
  }

private:
  void add_row(const SparseRows &rows, int row, double factor) {
    for (int i = rows.starts[row]; i < rows.starts[row + 1]; ++i)
      add_slot(rows.columns[i], factor * rows.weights[i]);
  }

  void add_slot(int slot, double weight) {
    if (numbers[slot] != no_row)
      return builder.add(numbers[slot], weight);
    const Slot::Kind kind = form.slot(slot).kind;
    has_left_out |= !is_exact && kind != Slot::ghost;
    if (kind == Slot::operand || kind == Slot::filtered)
      add_definition(slot, weight);
  }

  void add_definition(int slot, double weight) {
    const auto [kind, part, number] = form.slot(slot);
    if (kind != Slot::filtered)
      return add_row(form.link_rows, number + part, weight);
    const Filter &filter = form.filters[number];
    const int point = (slot - filter.first_result) / filter.width;
    for (const Tap &tap : taps[number]) {
      const int operand =
          filter.first_operand + filter.width * filter.convolver->behind(point, tap.distance);
      add_slot(operand + part, weight * tap.weight.real());
      if (filter.width == 2)
        add_slot(operand + 1 - part, (part == 0 ? -weight : weight) * tap.weight.imag());
    }
  }

  /// What has been left out of the last row may be all that made the matrix regular.
  static void fill_diagonal(SparseRows &matrix, int column) {
    double largest = 0, *diagonal = nullptr;
    for (int i = matrix.starts[matrix.size() - 1]; i < matrix.starts.back(); ++i) {
      largest = std::max(largest, std::abs(matrix.weights[i]));
      diagonal = matrix.columns[i] == column ? &matrix.weights[i] : diagonal;
    }
    if (std::abs(*diagonal) <= 1e-12 * largest)
      *diagonal = largest == 0 ? 1 : largest;
  }

  const RealForm &form;
  std::vector<int> auxiliaries, numbers;
  std::vector<std::vector<Tap>> taps; ///< For each filter.
  RowBuilder builder;
  bool is_exact, has_left_out = false;
};

} // namespace

void RowBuilder::append_to(SparseRows &rows) {
  std::ranges::sort(entries);
  for (const auto &[column, weight] : entries)
    if (std::ssize(rows.columns) > rows.starts.back() && rows.columns.back() == column) {
      rows.weights.back() += weight;
    } else {
      rows.columns.push_back(column);
      rows.weights.push_back(weight);
    }
  rows.starts.push_back(as_index(rows.columns.size()));
  entries.clear();
}

std::vector<int> global_numbers(const RealForm &form, int rows, Communicator &ranks) {
  std::vector<int> firsts(ranks.size());
  MPI_Allgather(&rows, 1, MPI_INT, firsts.data(), 1, MPI_INT, ranks.handle());
  if (const Index total = std::reduce(firsts.begin(), firsts.end(), Index{0}); total > most_indices)
    throw Failure{Failure::unavailable,
                  fmt::format("{} rows are more than PETSc's 32-bit indices can number", total)};
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0);

  std::vector<int> numbers(form.rows());
  std::iota(numbers.begin(), numbers.end(), firsts[ranks.rank()]);
  for (const Slot &slot : form.slots) {
    const Ghost *ghost = slot.kind == Slot::ghost ? &form.ghosts[slot.number] : nullptr;
    numbers.push_back(ghost && ghost->row != no_row ? firsts[ghost->owner] + ghost->row + slot.part
                                                    : no_row);
  }
  return numbers;
}

SparseRows assemble(const RealForm &form, Likeness likeness, Communicator &ranks) {
  return Assembler(form, likeness, ranks).assemble();
}

Index filter_entries(const RealForm &form, Communicator &ranks) {
  Index count = 0;
  for (const SparseRows *rows : {&form.own_rows, &form.link_rows})
    for (const int slot : rows->columns)
      if (slot >= form.rows() && form.slot(slot).kind == Slot::filtered) {
        const Filter &filter = form.filters[form.slot(slot).number];
        count += filter.width * filter.convolver->points();
      }
  return ranks.combine(count, Combiner::sum);
}

} // namespace fusion::solve::petsc
