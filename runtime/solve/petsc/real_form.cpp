#include "solve/petsc/real_form.h"

#include "solve/backend.h"
#include "solve/petsc/deliver.h"
#include "solve/petsc/recorder.h"

#include <algorithm>
#include <cmath>

namespace fusion::solve::petsc {
namespace {

bool are_finite(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

bool has_finite_kernel(const Filter &filter) {
  return std::ranges::all_of(filter.kernel, [](Number z) { return std::isfinite(std::abs(z)); });
}

template <bool magnitudes>
double row_times(const SparseRows &rows, int row, const double *values) {
  double sum = 0;
  for (int i = rows.starts[row]; i < rows.starts[row + 1]; ++i) {
    const double term = rows.weights[i] * values[rows.columns[i]];
    sum += magnitudes ? std::abs(term) : term;
  }
  return sum;
}

/// A transform spreads its rounding errors evenly.
void bound_filter(const Filter &filter, double *values) {
  const int count = filter.width * filter.convolver->points();
  double gain = 0, size = 0;
  for (const Number weight : filter.kernel)
    gain += std::abs(weight);
  for (int i = 0; i < count; ++i)
    size += values[filter.first_operand + i] / count;
  std::fill_n(values + filter.first_result, count, gain * size);
}

} // namespace

RealForm::RealForm(const Operator &op, Numbering &numbering, Communicator &ranks) : ranks(ranks) {
  const Entries entries(op, links_with_slots(op.system));
  numbering.renumber(entries);
  record(op.system, entries, numbering, *this);
  find_ghosts(op.system, numbering);
  values.resize(rows() + slots.size());
  if (ranks.most(!are_finite(own_rows.weights) || !are_finite(link_rows.weights) ||
                 !std::ranges::all_of(filters, has_finite_kernel)))
    throw Failure{Failure::not_finite, "a coefficient is NaN or infinite", NAN};
}

const Term *RealForm::dense_term(const System &system) {
  const std::vector<bool> has_slots = links_with_slots(system);
  const std::function<bool(const Term &)> is_dense = [&](const Term &term) {
    const Link *link = system.link_of(term);
    return link &&
           (has_slots[link - system.links.data()] || std::ranges::any_of(link->terms, is_dense));
  };
  for (const Unknown &unknown : system.unknowns)
    if (const auto found = std::ranges::find_if(unknown.terms, is_dense);
        found != unknown.terms.end())
      return &*found;
  return nullptr;
}

void RealForm::find_ghosts(const System &system, const Numbering &numbering) {
  const auto add_point = [&](std::vector<int> &list, int first, Index key) {
    const Unknown &unknown = system.unknowns[numbering.place_of(key).unknown];
    for (int part = 0; part < width_of(unknown.element); ++part)
      list.push_back(first + part);
  };
  std::vector<std::vector<Index>> questions(ranks.size());
  for (const Ghost &ghost : ghosts)
    questions[ghost.owner].push_back(ghost.key);
  questions = deliver(ranks, std::move(questions));

  std::vector<std::vector<int>> answers(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    Partner &partner = partners.emplace_back(Partner{rank, {}, {}});
    for (const Index key : questions[rank])
      if (answers[rank].emplace_back(numbering.row_of(numbering.place_of(key))) != no_row)
        add_point(partner.given, answers[rank].back(), key);
  }
  answers = deliver(ranks, std::move(answers));

  std::vector<int> answered(ranks.size());
  for (Ghost &ghost : ghosts) {
    ghost.row = answers[ghost.owner][answered[ghost.owner]++];
    if (ghost.row != no_row)
      add_point(partners[ghost.owner].taken, ghost.slot, ghost.key);
  }
  std::erase_if(partners, [](const Partner &it) { return it.given.empty() && it.taken.empty(); });
  for (Partner &partner : partners) {
    partner.outgoing.resize(partner.given.size());
    partner.incoming.resize(partner.taken.size());
  }
}

void RealForm::fetch_ghosts() {
  for (Partner &partner : partners) {
    ranks.receive(std::as_writable_bytes(std::span(partner.incoming)), partner.rank, 0, requests);
    for (std::size_t i = 0; i < partner.given.size(); ++i)
      partner.outgoing[i] = values[partner.given[i]];
    ranks.send(std::as_bytes(std::span(partner.outgoing)), partner.rank, 0, requests);
  }
  Communicator::wait(requests);
  for (const Partner &partner : partners)
    for (std::size_t i = 0; i < partner.taken.size(); ++i)
      values[partner.taken[i]] = partner.incoming[i];
}

template <bool magnitudes>
void RealForm::evaluate(const double *vector, double *product) {
  constexpr int fewest_threaded_rows = 1 << 15;
  double *slot_values = values.data();
  std::copy_n(vector, rows(), slot_values);
  fetch_ghosts();
  int done = 0;
  const auto evaluate_links = [&](int end) {
    for (; done < end; ++done)
      slot_values[link_slots[done]] = row_times<magnitudes>(link_rows, done, slot_values);
  };
  for (const Filter &filter : filters) {
    evaluate_links(filter.after);
    if (magnitudes)
      bound_filter(filter, slot_values);
    else
      filter.convolver->apply(filter.spectrum, filter.width, slot_values + filter.first_operand,
                              slot_values + filter.first_result);
  }
  evaluate_links(link_rows.size());
#pragma omp parallel for schedule(static) if (rows() >= fewest_threaded_rows)
  for (int row = 0; row < rows(); ++row)
    product[row] = row_times<magnitudes>(own_rows, row, slot_values);
}

template void RealForm::evaluate<false>(const double *, double *);
template void RealForm::evaluate<true>(const double *, double *);

} // namespace fusion::solve::petsc
