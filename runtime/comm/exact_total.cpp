#include "comm/exact_total.h"

#include "core/strided.h"
#include "fusion/tally.h"

namespace fusion {
namespace {

static_assert(sizeof(Complex) + sizeof(ExactSum) <= partial_stride * sizeof(double));

ExactSum &sum_in(void *partial, int part) {
  return reinterpret_cast<ExactSum *>(static_cast<Complex *>(partial) + 1)[part];
}

} // namespace

void add_exactly(void *partial, int part, const double *terms, Index count) {
  sum_in(partial, part).add(std::span(terms, count));
}

bool ExactTotal::suits(ReductionItem item) {
  const Element element = item.array->element;
  return item.array->rank == 0 && item.combiner == Combiner::sum &&
         (element == Element::real || element == Element::complex);
}

Index ExactTotal::bytes_sent(const Array &scalar) {
  return parts_in(scalar.element) * Index{sizeof(ExactSum)};
}

ExactTotal::ExactTotal(const Array &scalar, int threads) : scalar(scalar), threads(threads) {
  words.element = Element::integer;
  words.rank = 1;
  words.window[0] = {0, parts_in(scalar.element) * ExactSum::words};
  words.strides[0] = 1;
  words.origin = sums;
}

void ExactTotal::collect(bool counts) {
  const Index stride = partial_stride * bytes_of(scalar.element);
  for (int part = 0; part < parts_in(scalar.element); ++part) {
    sums[part] = {};
    for (int thread = 0; thread < threads; ++thread) {
      ExactSum &own = sum_in(scalar.data<std::byte>() + thread * stride, part);
      if (counts)
        sums[part].add(own);
      own = {};
    }
    sums[part].settle();
  }
}

void ExactTotal::round() const {
  for (int part = 0; part < parts_in(scalar.element); ++part)
    scalar.data<double>()[part] = sums[part].value();
}

void combine(Communicator &ranks, std::span<ExactSum> sums) {
  for (ExactSum &sum : sums)
    sum.settle();
  ranks.combine(sums.data(), std::ssize(sums) * ExactSum::words, Element::integer, Combiner::sum);
}

} // namespace fusion
