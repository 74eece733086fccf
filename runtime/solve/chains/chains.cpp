#include "solve/chains/chains.h"

#include "core/text.h"
#include "solve/backend.h"

#include <fmt/format.h>

namespace fusion::solve::chains {

Chains::Chains(Form given, std::span<const Array *const> inputs, const Array *twist)
    : form(std::move(given)) {
  for (const Diagonal &diagonal : form.diagonals) {
    bool complex = false;
    for (const std::vector<int> &product : diagonal.products)
      for (const int input : product)
        complex |= inputs[input]->element == Element::complex;
    is_complex.push_back(complex);
  }
  if (twist) {
    join_cells(*twist);
    return;
  }
  const Figure *figure =
      figure_of(1, form.line_axis >= 0 && form.system.axis(form.line_axis).wraps());
  for (Index cell = 0; cell < form.cells.count(); ++cell)
    all.push_back({cell, 0, figure});
}

void Chains::join_cells(const Array &twist) {
  const Batch &cells = form.cells;
  for (const Dim &dim : std::span(twist.dims, twist.rank))
    if (cells.dim_along(dim.axis) < 0)
      throw Failure{Failure::misfit,
                    fmt::format("the twist varies along '{}'", form.system.axis(dim.axis).name)};
  const Index count = cells.box[cells.rank - 1].size();
  for (Index row = 0; row < cells.count(); row += count) {
    Index offset = 0;
    cells.locate(twist, row, 1, &offset);
    const Index step = std::clamp(
        *reinterpret_cast<const Index *>(twist.data<std::byte>() + offset), -count, count);
    // A chain starts where one step back would leave the axis.
    for (Index k = 0; k < (step == 0 ? count : std::abs(step)); ++k) {
      const Index length = step == 0 ? 1 : (count - 1 - k) / std::abs(step) + 1;
      all.push_back({row + (step < 0 ? count - 1 - k : k), step, figure_of(length, step == 0)});
    }
  }
}

const Figure *Chains::figure_of(Index cells, bool is_cyclic) {
  for (const Figure &known : figures)
    if (known.cells == cells && known.is_cyclic == is_cyclic)
      return &known;
  const Index n = form.line_points, half = (n + 1) / 2, block = std::ssize(form.eliminated);
  Figure &figure = figures.emplace_back(Figure{cells, cells * n, is_cyclic, {}, {}, {}});
  if (is_cyclic)
    figure.runs = {{0, 0, half, 0, 2}, {0, half, n - half, 2 * (n - half) - 1, -2}};
  for (Index cell = 0; cell < cells && !is_cyclic; ++cell)
    figure.runs.push_back({cell, 0, n, cell * n, 1});
  for (const Figure::Run &run : figure.runs)
    for (Index i = 0; i < run.count; ++i)
      figure.positions.push_back(static_cast<int>(run.position + i * run.step));

  for (const Diagonal &diagonal : form.diagonals) {
    std::vector<Figure::Read> &reads = figure.reads.emplace_back();
    for (Index point = 0; point < figure.points; ++point) {
      const Figure::Read read = reads.emplace_back(read_of(figure, diagonal, point));
      if (read.sign == 0 || form.block_of(diagonal) != Block::a)
        continue;
      const Index distance = (figure.positions[read.point] - figure.positions[point]) * block +
                             form.place_of(diagonal.column) - form.place_of(diagonal.row);
      figure.lower = std::max(figure.lower, -distance);
      figure.upper = std::max(figure.upper, distance);
    }
  }
  return &figure;
}

Figure::Read Chains::read_of(const Figure &figure, const Diagonal &diagonal, Index point) const {
  const Index target = point + diagonal.steps;
  // On a wall, the main diagonal holds the identity.
  if (form.line_axis < 0 || (diagonal.row == diagonal.column && diagonal.steps == 0))
    return {static_cast<int>(point), 1};
  if (form.twist != no_input && !figure.is_cyclic)
    return target >= 0 && target < figure.points ? Figure::Read{static_cast<int>(target), 1}
                                                 : Figure::Read{0, 0};
  const Unknown &column = form.system.unknowns[diagonal.column];
  const std::optional<Image> image =
      form.system.fold(column.dims[column.dim_along(form.line_axis)], target);
  return image ? Figure::Read{static_cast<int>(image->index), static_cast<int>(image->sign)}
               : Figure::Read{0, 0};
}

std::array<Index, max_rank> Chains::indices_of(Index cell) const {
  std::array<Index, max_rank> indices{};
  for (int dim = form.cells.rank - 1; dim >= 0; cell /= form.cells.box[dim--].size())
    indices[dim] = cell % form.cells.box[dim].size();
  return indices;
}

std::string Chains::describe(const Chain &chain) const {
  constexpr Index most_listed = 4;
  std::vector<std::string> parts;
  for (int dim = 0; dim < form.cells.rank; ++dim) {
    const Axis &axis = form.system.axis(form.cells.axes[dim]);
    const Index count = dim + 1 == form.cells.rank ? chain.figure->cells : 1;
    std::vector<std::string> values;
    for (Index place = 0; place < count; ++place)
      if (count <= most_listed || place < 2 || place + 1 == count)
        values.push_back(std::to_string(axis.mode(indices_of(chain.cell(place))[dim])));
      else if (place == 2)
        values.emplace_back("...");
    const bool is_modes = axis.kind == AxisKind::modes || axis.kind == AxisKind::half_modes;
    parts.push_back(
        fmt::format("{}({}) = {}", is_modes ? "mode" : "index", axis.name, join(values, ", ")));
  }
  return join(parts, " and ");
}

} // namespace fusion::solve::chains
