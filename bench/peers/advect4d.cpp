// advect4d.fus in plain C++: splines along each axis, and then 256 coefficients for each point.
#include "peer.h"

#include <vector>

constexpr double dt = 0.1;
using Vector = std::vector<double>;

// A cubic spline on a uniform axis, with its tridiagonal matrix factored once. A line has one
// coefficient before its first point and two after its last, so that no index wraps.
struct Axis {
  long n;
  bool wraps;
  double start, h;
  long stride = 0;
  Vector inverse = Vector(n), correction = Vector(n);

  Axis(long n, bool wraps, double a, double b)
      : n(n), wraps(wraps), start(a), h((b - a) / (wraps ? n : n - 1)) {
    inverse[0] = wraps ? 1.0 / 3 : 1.0 / 4;
    for (long i = 1; i < n; ++i)
      inverse[i] = 1 / ((wraps && i == n - 1 ? 3 : 4) - inverse[i - 1]);
    correction[0] = correction[n - 1] = 1;
    sweep(correction.data(), n);
    const double scale = 1 + correction[0] + correction[n - 1];
    for (double &value : correction)
      value /= scale;
  }

  double at(long i) const { return start + i * h; }

  void sweep(double *c, long count) const {
    for (long i = 1; i < count; ++i)
      c[i] -= inverse[i - 1] * c[i - 1];
    double last = 0;
    for (long i = count - 1; i >= 0; --i)
      c[i] = last = inverse[i] * (c[i] - last);
  }

  // Sherman-Morrison for the corners of a ring. Not-a-knot gives the second coefficient outright.
  void fit(double *line, double *c) const {
    const auto f = [&](long i) -> double & { return line[i * stride]; };
    for (long i = 0; i < n; ++i)
      c[i] = f(i);
    if (wraps) {
      sweep(c, n);
      const double corners = c[0] + c[n - 1];
      for (long i = 0; i < n; ++i)
        c[i] -= corners * correction[i];
      c[-1] = c[n - 1], c[n] = c[0], c[n + 1] = c[1];
    } else {
      c[1] = (8 * f(1) - f(0) - f(2)) / 36, c[n - 2] = (8 * f(n - 2) - f(n - 1) - f(n - 3)) / 36;
      c[2] -= c[1], c[n - 3] -= c[n - 2];
      sweep(c + 2, n - 4);
      for (long i = 1; i >= 0; --i) {
        c[i - 1] = f(i) - 4 * c[i] - c[i + 1];
        c[n - i] = f(n - 1 - i) - 4 * c[n - 1 - i] - c[n - 2 - i];
      }
    }
    for (long i = -1; i < n + 2; ++i)
      f(i) = c[i];
  }

  // Gives the offset of the first of four coefficients.
  long weigh(double position, double *w) const {
    double s = (position - start) / h;
    s = wraps ? s - n * floor(s / n) : fmin(fmax(s, 0), n - 1);
    const long cell = fmin(s, wraps ? n - 1 : n - 2);
    const double u = s - cell, v = 1 - u;
    w[0] = v * v * v, w[1] = 4 - u * u * (6 - 3 * u);
    w[2] = 4 - v * v * (6 - 3 * v), w[3] = u * u * u;
    return (cell - 1) * stride;
  }
};

struct Advection {
  Axis axes[4];
  Axis &r = axes[0], &theta = axes[1], &phi = axes[2], &v = axes[3];
  Vector f{}, storage{}, sines{}, cosines{};
  double *c = nullptr;

  void allocate() {
    long size = 1, first = 0;
    for (int a = 3; a >= 0; size *= axes[a--].n + 3)
      first += axes[a].stride = size;
    storage.resize(size);
    c = storage.data() + first;
    f.resize(r.n * theta.n * phi.n * v.n);
    for (long j = 0; j < theta.n; ++j)
      for (long l = 0; l < v.n; ++l)
        sines.push_back(sin(theta.at(j) + v.at(l)));
    for (long i = 0; i < r.n; ++i)
      for (long k = 0; k < phi.n; ++k)
        cosines.push_back(cos(phi.at(k) - r.at(i) + 7));
  }

  template <class Visit>
  void for_each_point(Visit visit) {
#pragma omp parallel for collapse(2)
    for (long i = 0; i < r.n; ++i)
      for (long j = 0; j < theta.n; ++j)
        for (long k = 0; k < phi.n; ++k)
          for (long l = 0; l < v.n; ++l)
            visit(i, j, k, l, f[((i * theta.n + j) * phi.n + k) * v.n + l]);
  }

  void fit(int along) {
    const Axis &a = axes[along <= 0], &b = axes[1 + (along <= 1)], &d = axes[2 + (along <= 2)];
#pragma omp parallel
    {
      Vector work(axes[along].n + 3);
#pragma omp for collapse(2)
      for (long i = -1; i < a.n + 2; ++i)
        for (long j = -1; j < b.n + 2; ++j)
          for (long k = -1; k < d.n + 2; ++k)
            axes[along].fit(c + i * a.stride + j * b.stride + k * d.stride, work.data() + 1);
    }
  }

  double evaluate(const double *foot) const {
    double w[4][4], sum = 0;
    const double *corner = c;
    for (int a = 0; a < 4; ++a)
      corner += axes[a].weigh(foot[a], w[a]);
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        for (int k = 0; k < 4; ++k)
          for (int l = 0; l < 4; ++l)
            sum += w[0][i] * w[1][j] * w[2][k] * w[3][l] *
                   corner[i * r.stride + j * theta.stride + k * phi.stride + l];
    return sum;
  }

  void step() {
    for_each_point([&](long i, long j, long k, long l, double &value) {
      c[i * r.stride + j * theta.stride + k * phi.stride + l] = value;
    });
    for (int along = 0; along < 4; ++along)
      fit(along);
    for_each_point([&](long i, long j, long k, long l, double &value) {
      const double angle = dt * (1 + sines[j * v.n + l] * cosines[i * phi.n + k] / 5);
      const double x = r.at(i) - 7, u = v.at(l), cosine = cos(angle), sine = sin(angle);
      const double x_foot = x * cosine - u * sine, v_foot = u * cosine + x * sine;
      const double foot[] = {7 + x_foot, theta.at(j) + u - v_foot, phi.at(k) - x + x_foot, v_foot};
      value = evaluate(foot);
    });
  }

  double first_value(long i, long j, long k, long l) const {
    const double x = r.at(i) - 7.5, u = v.at(l);
    return exp(-(x * x + u * u) / 2) * (2 + cos(theta.at(j)) * sin(phi.at(k))) / 3;
  }
};

int main(int, char **argv) {
  Advection run = {{{param(argv, "Nr"), false, 1, 13},
                    {param(argv, "Ntheta"), true, 0, 2 * M_PI},
                    {param(argv, "Nvarphi"), true, 0, 2 * M_PI},
                    {param(argv, "Nv"), false, -6, 6}}};
  run.allocate();
  const auto reset = [&] {
    run.for_each_point([&](long i, long j, long k, long l, double &value) {
      value = run.first_value(i, j, k, l);
    });
  };
  const double seconds = best_time(param(argv, "steps"), reset, [&] { run.step(); });

  omp_set_num_threads(1);
  double change = 0;
  run.for_each_point([&](long i, long j, long k, long l, double &value) {
    change = fmax(change, fabs(value - run.first_value(i, j, k, l)));
  });
  report("cpp", seconds, change);
}
