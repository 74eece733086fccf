#include "profile/roofs.h"

#include "fusion/context.h"
#include "fusion/simd.h"
#include "lines/vectors.h"

#include <algorithm>
#include <omp.h>

namespace fusion {
namespace {

constexpr int trials = 3;
constexpr Index reals = 1 << 18, streams = 4, rounds = 20'000;
/// Enough to hide the latency of a multiply-add, and few enough to stay in registers.
constexpr int chains = 12;

/// A small array that is driven out of every cache stands in for one that is larger than them.
void evict(const std::vector<double> &data) {
  for (std::size_t i = 0; i < data.size(); i += simd::line) {
#if defined(__x86_64__)
    __builtin_ia32_clflush(&data[i]);
#elif defined(__aarch64__)
    asm volatile("dc civac, %0" : : "r"(&data[i]) : "memory");
#elif defined(__powerpc64__)
    asm volatile("dcbf 0, %0" : : "r"(&data[i]) : "memory");
#endif
  }
  __sync_synchronize();
}

/// Like a kernel, it reads a few streams, and fetches them ahead.
double read_all(const std::vector<double> &data) {
  double sum = 0;
  for (Index i = 0; i < reals / streams; i += simd::line)
    for (Index stream = 0; stream < reals; stream += reals / streams) {
      simd::prefetch_after(&data[stream], i);
      sum += data[stream + i];
    }
  return sum;
}

template <class V>
FUSION_INLINE double multiply_add(double half) {
  V sums[chains], total{};
  for (int chain = 0; chain < chains; ++chain)
    sums[chain] = total + chain;
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (V &sum : sums)
      sum = sum * half + half;
  }
  for (const V &sum : sums)
    total += sum;
  return total[0];
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double multiply_add_512(double half) {
  return multiply_add<Real8>(half);
}
[[gnu::target("avx2,fma")]] double multiply_add_256(double half) {
  return multiply_add<Real4>(half);
}
#endif

double multiply_add_widest(double half) {
#ifdef __x86_64__
  if (const int bits = widest_vector_bits(); bits > 128)
    return bits == 512 ? multiply_add_512(half) : multiply_add_256(half);
#endif
  return multiply_add<Real2>(half);
}

/// Keeps the compiler from moving the work, or leaving it out.
template <class Work>
double seconds_of(const Work &work) {
  const double started = Context::now();
  double value = 0.5;
  asm volatile("" : "+m"(value) : : "memory");
  value = work(value);
  asm volatile("" : "+m"(value) : : "memory");
  return Context::now() - started;
}

} // namespace

Report::Roofs measure_roofs(Communicator &ranks, bool single) {
  double sums[2] = {};
#pragma omp parallel reduction(+ : sums[ : 2])
  {
    const std::vector<double> data(reals, 0.5);
    double reading = 1, computing = 1;
    for (int trial = 0; trial < trials; ++trial) {
      evict(data);
#pragma omp barrier
#pragma omp master
      ranks.barrier();
#pragma omp barrier
      reading = std::min(reading, seconds_of([&](double) { return read_all(data); }));
      computing = std::min(computing, seconds_of(multiply_add_widest));
    }
    const Index lanes = widest_vector_bits() / (single ? 32 : 64);
    sums[0] += reals * sizeof(double) / reading;
    sums[1] += static_cast<double>(2 * lanes * chains * rounds) / computing;
  }
  ranks.combine(sums, 2, Element::real, Combiner::sum);
  return {sums[0], sums[1]};
}

} // namespace fusion
