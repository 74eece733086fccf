// Stands in for FFTW in a project whose spec has no transform, on a machine that has no FFTW. Only
// a `--solver` that asks for `spectral` can come here.
#pragma once

#include "core/error.h"

// NOLINTBEGIN
using fftw_complex = double[2];
using fftw_plan = struct fftw_plan_s *;
struct fftw_iodim64 {
  std::ptrdiff_t n, is, os;
};
enum { FFTW_FORWARD, FFTW_BACKWARD };
constexpr unsigned FFTW_ESTIMATE = 0, FFTW_MEASURE = 0, FFTW_DESTROY_INPUT = 0;

#define FUSION_ABSENT(Result, name)                                                                \
  template <class... Arguments>                                                                    \
  Result name(Arguments...) {                                                                      \
    throw fusion::LoneError(fusion::Error("this program was built where there was no FFTW"));      \
  }

FUSION_ABSENT(void *, fftw_malloc)
FUSION_ABSENT(fftw_plan, fftw_plan_dft)
FUSION_ABSENT(fftw_plan, fftw_plan_guru64_dft)
FUSION_ABSENT(fftw_plan, fftw_plan_guru64_dft_r2c)
FUSION_ABSENT(fftw_plan, fftw_plan_guru64_dft_c2r)
FUSION_ABSENT(void, fftw_execute)
FUSION_ABSENT(void, fftw_execute_dft)
FUSION_ABSENT(void, fftw_execute_dft_r2c)
FUSION_ABSENT(void, fftw_execute_dft_c2r)
FUSION_ABSENT(void, fftw_export_wisdom)
FUSION_ABSENT(int, fftw_import_wisdom_from_string)
FUSION_ABSENT(int, fftw_import_wisdom_from_filename)
inline void fftw_forget_wisdom() {}
inline void fftw_destroy_plan(fftw_plan) {}
inline void fftw_free(void *) {}
// NOLINTEND
