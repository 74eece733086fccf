// RUN: fusion-opt %s --stages-to-loops | FileCheck %s
// RUN: fusion-opt %s --stages-to-loops=check-bounds | FileCheck %s --check-prefix=CHECKED

!plane = !dist.buffer<f64, x, y>
!line = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>

// A row's sum is carried in a register, and added to memory once.
// CHECK-LABEL: func.func private @fusion.kernel1
// CHECK-SAME:  !rt.pointer<f64, writable = false>
// CHECK:       scf.for %[[X:.*]] = %arg0 to %arg1
// CHECK:       %[[SUM:.*]] = scf.for %[[Y:.*]] = %arg2 to %arg3 {{.*}} iter_args
// CHECK:       %[[ROW:.*]] = rt.offset
// CHECK:       rt.load %[[ROW]][%[[Y]]]
// CHECK:       } {rt.points}
// CHECK:       field.map add %{{.*}}, %[[SUM]]
// CHECK-NEXT:  rt.store %{{.*}}[%[[X]]]
// CHECK-LABEL: @fusion.simulate
// CHECK:       dist.sweep attributes {bytes = 8 : i64, label = "sums", serial = ["y"]}
// CHECK:       rt.closure
// CHECK:       call @fusion.kernel1
// CHECKED-COUNT-2: rt.call "check_bounds"
func.func @fusion.simulate() {
  %u = dist.buffer "u" state : !plane
  %sums = dist.buffer "sums" computed : !line
  dist.sweep {
    dist.stage ["x", "y"] attributes {half = array<i1: false, false>, extents = [#own, #own]} {
      %value = dist.read %u [1, 0] : !plane -> f64
      dist.accumulate sum %sums, %value : !line, f64
    }
  }
  return
}
