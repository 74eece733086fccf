// RUN: fusion-opt %s --request-remarks --copy-back -o /dev/null 2>&1 | FileCheck %s
// RUN: fusion-opt %s --copy-back -o /dev/null 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK:     remark: 'u' is not updated in place
// QUIET-NOT: remark
func.func @shift() {
  %u = dist.buffer "u" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [1] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}
