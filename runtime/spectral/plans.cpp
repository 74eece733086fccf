#include "spectral/plans.h"

#include "core/error.h"
#include "spectral/wisdom.h"

#include <fftw3.h>
#include <fmt/core.h>

namespace fusion::spectral {
namespace {

/// Timing the plans of longer lines takes seconds.
constexpr Index longest_measured = 8192;

fftw_complex *as_complex(void *data) { return static_cast<fftw_complex *>(data); }
double *as_real(void *data) { return static_cast<double *>(data); }

} // namespace

LineShape::LineShape(Index points, Element element)
    : points(points), element(element), pitch(pitch_of(points, element)) {
  // A group stays in the first cache if it can, and its modes fill whole cache lines.
  constexpr Index group_bins = 512, longest_grouped = 16384;
  // FFTW does a line of up to this length in one step, and then writes any stride as fast.
  constexpr Index longest_interleaved = 128;
  bins = element == Element::complex ? points : (points + 1) / 2;
  lanes = bins > longest_grouped ? 1 : std::clamp<Index>(group_bins / bins / 4 * 4, 4, most_lanes);
  const bool interleaved = bins <= longest_interleaved;
  bin_stride = (interleaved ? lanes : 1) * Index{sizeof(Complex)};
  lane_stride = interleaved ? Index{sizeof(Complex)} : pitch_of(bins, Element::complex);
}

Index LineShape::spectrum_bytes() const { return std::max(bins * bin_stride, lanes * lane_stride); }

void LinePlans::Destroy::operator()(fftw_plan_s *plan) const { fftw_destroy_plan(plan); }

LinePlans::LinePlans(const LineShape &shape, bool measure, Communicator &ranks)
    : is_complex(shape.element == Element::complex || shape.is_folded()) {
  // FFTW would use what it has learnt of other shapes, and results would depend on that.
  fftw_forget_wisdom();
  if (!measure) {
    ranks.together([&] { plan(shape, FFTW_ESTIMATE); });
    return;
  }
  std::string wisdom;
  ranks.on_root([&] {
    const WisdomFile file(
        fmt::format("{}-{}", shape.element == Element::real ? "real" : "complex", shape.points));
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
    throw Error(fmt::format("cannot get the memory to transform {} points", shape.points));
  constexpr Index wide = sizeof(Complex);
  const Index length = is_complex ? shape.bins : shape.points,
              pitch = shape.pitch / (is_complex ? wide : Index{sizeof(double)});
  const fftw_iodim64 line{length, 1, shape.bin_stride / wide},
      lanes{shape.lanes, pitch, shape.lane_stride / wide}, line_back{length, line.os, line.is},
      lanes_back{shape.lanes, lanes.os, lanes.is};
  const unsigned flags = rigour | FFTW_DESTROY_INPUT;
  fftw_complex *bins = as_complex(spectrum.get());
  if (is_complex) {
    fftw_complex *points = as_complex(lines.get());
    there.reset(fftw_plan_guru64_dft(1, &line, 1, &lanes, points, bins, FFTW_FORWARD, flags));
    back.reset(
        fftw_plan_guru64_dft(1, &line_back, 1, &lanes_back, bins, points, FFTW_BACKWARD, flags));
  } else {
    double *points = as_real(lines.get());
    there.reset(fftw_plan_guru64_dft_r2c(1, &line, 1, &lanes, points, bins, flags));
    back.reset(fftw_plan_guru64_dft_c2r(1, &line_back, 1, &lanes_back, bins, points, flags));
  }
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

const LinePlans &Plans::get(Index points, Element element, bool worth_measuring,
                            Communicator &ranks) {
  const bool measure = worth_measuring && points <= longest_measured;
  return made.try_emplace({points, element, measure}, LineShape(points, element), measure, ranks)
      .first->second;
}

} // namespace fusion::spectral
