// RUN: fusion-opt %s --request-remarks --explain-schedule=lanes=4 -o /dev/null 2>&1 | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK-DAG: remark: kernel over (x), for line {{[0-9]+}}: one sweep, vector width 4, 16 bytes and 0 flops
// CHECK-DAG: remark: halo of 'u': x -1/+0; overlapped with the interior
func.func @shift() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.halo %u [1] [0] {ghosts = array<i1: false>} : !b
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [-1] : !b -> f64
      dist.write %v = %value : !b, f64
    }
  }
  return
}
