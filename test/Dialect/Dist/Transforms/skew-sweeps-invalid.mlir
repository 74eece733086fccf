// RUN: fusion-opt %s --skew-sweeps --verify-diagnostics

!b = !dist.buffer<f64, x>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

func.func @pick_in_place(%i: i64) {
  %u = dist.buffer "u" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
      // expected-error @+1 {{picks from a buffer that its sweep writes}}
      %value = dist.read %u [0] at(%i) {picked = ["x"]} : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}
