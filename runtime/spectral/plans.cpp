#include "spectral/plans.h"

#include "core/error.h"
#include "spectral/wisdom.h"

#include <cmath>
#include <fftw3.h>
#include <fmt/format.h>

namespace fusion::spectral {
namespace {

constexpr Index wide = sizeof(Complex);
/// The lengths at which FFTW has straight-line vector code, besides the very shortest.
constexpr Index one_step_lengths[] = {10, 12, 14, 15, 16, 20, 25, 32, 64, 128};
constexpr Index longest_one_step = 128;

auto key_of(const LineShape &shape) {
  return std::tuple(shape.points, shape.element, shape.strands);
}

std::string name_of(const LineShape &shape) {
  return fmt::format("{}-{}", shape.element == Element::real ? "real" : "complex", shape.points);
}

fftw_complex *as_complex(void *data) { return static_cast<fftw_complex *>(data); }
double *as_real(void *data) { return static_cast<double *>(data); }

} // namespace

LineShape::LineShape(Index points, Element element, Index strands)
    : points(points), element(element), strands(strands), pitch(pitch_of(points, element)) {
  // A group stays in the first cache if it can, and its modes fill whole cache lines.
  constexpr Index group_bins = 512, longest_grouped = 16384;
  const Index length = element == Element::complex ? points : (points + 1) / 2;
  bins = length / strands;
  lanes =
      length > longest_grouped ? 1 : std::clamp<Index>(group_bins / length / 4 * 4, 4, most_lanes);
  strand_stride = lanes * wide;
  // Neighbouring lanes suit the taps, but slow FFTW down if it needs several steps.
  const bool interleaved = bins <= longest_one_step || strands > 1;
  bin_stride = interleaved ? pitch_of(strands * lanes, Element::complex) : wide;
  lane_stride = interleaved ? wide : pitch_of(bins, Element::complex);
}

LineShape LineShape::pruned_to(Index width, Index kept, int vector_bits) const {
  // Costs are in the time that FFTW takes for one of the log2(n) levels of a point. It is slower if
  // it needs several steps, or runs out of registers.
  constexpr double slow_level = 1.15;
  const double term_cost = 0.5 + 256.0 / vector_bits;
  constexpr Index most_terms = 1 << 16;
  const auto cost = [&](const LineShape &shape) {
    return static_cast<double>(bins) * std::log2(static_cast<double>(shape.bins)) *
               (shape.is_one_step() && shape.bins < longest_one_step ? 1 : slow_level) +
           term_cost * static_cast<double>(width * shape.strands) * (is_halved() ? 2 : 1);
  };
  LineShape best = *this;
  if (element == Element::real && !is_halved())
    return best;
  for (const Index length : one_step_lengths)
    if (bins % length == 0 && bins / length * kept <= most_terms)
      if (const LineShape shape(points, element, bins / length); cost(shape) < cost(best))
        best = shape;
  return best;
}

bool LineShape::is_one_step() const {
  return bins < one_step_lengths[0] || std::ranges::count(one_step_lengths, bins) > 0;
}

Index LineShape::spectrum_bytes() const { return std::max(bins * bin_stride, lanes * lane_stride); }

void LinePlans::Destroy::operator()(fftw_plan_s *plan) const { fftw_destroy_plan(plan); }

LinePlans::LinePlans(const LineShape &shape) {
  // FFTW would use what it has learnt of other shapes, and results would depend on that.
  fftw_forget_wisdom();
  plan(shape, FFTW_ESTIMATE);
}

LinePlans::LinePlans(const LineShape &shape, Communicator &ranks, std::string &wisdom) {
  fftw_forget_wisdom();
  ranks.on_root([&] {
    if (!wisdom.empty() && fftw_import_wisdom_from_string(wisdom.c_str()) != 0) {
      plan(shape, FFTW_MEASURE);
      wisdom = current_wisdom();
      return;
    }
    const WisdomFile file(name_of(shape));
    const std::string known = file.load();
    plan(shape, FFTW_MEASURE);
    wisdom = current_wisdom();
    // The order of its lines can change; their number grows if FFTW has measured anything.
    if (wisdom.size() != known.size())
      file.save(wisdom);
  });
  ranks.broadcast(wisdom, 0);
  ranks.together([&] {
    if (ranks.is_root())
      return;
    fftw_import_wisdom_from_string(wisdom.c_str());
    plan(shape, FFTW_MEASURE);
  });
}

void LinePlans::plan(const LineShape &shape, unsigned rigour) {
  using Block = std::unique_ptr<void, decltype(&fftw_free)>;
  const Block lines(fftw_malloc(shape.lanes * shape.pitch), fftw_free),
      spectrum(fftw_malloc(shape.spectrum_bytes()), fftw_free);
  if (!lines || !spectrum)
    throw LoneError(
        Error(fmt::format("cannot get the memory to transform {} points", shape.points)));
  is_complex = shape.element == Element::complex || shape.is_halved();
  const Index pitch = shape.pitch / (is_complex ? wide : Index{sizeof(double)});
  // A strand, and then the loops round it.
  std::array<fftw_iodim64, 3> dims = {
      {{is_complex ? shape.bins : shape.points, shape.strands, shape.bin_stride / wide},
       {shape.lanes, pitch, shape.lane_stride / wide},
       {shape.strands, 1, shape.strand_stride / wide}}};
  const unsigned flags = rigour | FFTW_DESTROY_INPUT;
  fftw_complex *bins = as_complex(spectrum.get()), *points = as_complex(lines.get());
  double *reals = as_real(lines.get());
  there.reset(
      is_complex ? fftw_plan_guru64_dft(1, &dims[0], 2, &dims[1], points, bins, FFTW_FORWARD, flags)
                 : fftw_plan_guru64_dft_r2c(1, &dims[0], 2, &dims[1], reals, bins, flags));
  for (fftw_iodim64 &dim : dims)
    std::swap(dim.is, dim.os);
  back.reset(is_complex ? fftw_plan_guru64_dft(1, &dims[0], 2, &dims[1], bins, points,
                                               FFTW_BACKWARD, flags)
                        : fftw_plan_guru64_dft_c2r(1, &dims[0], 2, &dims[1], bins, reals, flags));
}

void LinePlans::forward(std::byte *lines, std::byte *spectrum) const {
  if (is_complex)
    fftw_execute_dft(there.get(), as_complex(lines), as_complex(spectrum));
  else
    fftw_execute_dft_r2c(there.get(), as_real(lines), as_complex(spectrum));
}

void LinePlans::inverse(std::byte *spectrum, std::byte *lines) const {
  if (is_complex)
    fftw_execute_dft(back.get(), as_complex(spectrum), as_complex(lines));
  else
    fftw_execute_dft_c2r(back.get(), as_complex(spectrum), as_real(lines));
}

void Plans::measure(const LineShape &shape, Communicator &ranks) {
  // Timing the plans of longer lines takes seconds.
  constexpr Index longest_measured = 8192;
  if (!shape.is_one_step() && shape.points <= longest_measured)
    measured.try_emplace(key_of(shape), shape, ranks, wisdom["fftw." + name_of(shape)]);
}

const LinePlans &Plans::get(const LineShape &shape) {
  if (const auto found = measured.find(key_of(shape)); found != measured.end())
    return found->second;
  return estimated.try_emplace(key_of(shape), shape).first->second;
}

} // namespace fusion::spectral
