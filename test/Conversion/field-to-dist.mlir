// RUN: fusion-opt %s --field-to-dist | FileCheck %s

!whole = !field.array<f64, x>
!half = !field.array<f64, x half>
field.axis @x periodic
field.state @u field : !whole order ["x"]
field.state @flux field : !half order ["x"]

// CHECK:      %[[U:.*]] = dist.buffer "u" state
// CHECK:      %[[FLUX:.*]] = dist.buffer "flux" state : !dist.buffer<f64, x half>
// CHECK:      %[[TOTAL:.*]] = dist.buffer "total" computed : !dist.buffer<f64>
// CHECK:      dist.stage ["x"]
// CHECK-NEXT: %[[RIGHT:.*]] = dist.read %[[U]] [1]
// CHECK-NEXT: %[[LEFT:.*]] = dist.read %[[U]] [0]
// CHECK-NEXT: %[[STEP:.*]] = field.map sub %[[RIGHT]], %[[LEFT]] : f64, f64 -> f64
// CHECK-NEXT: dist.write %[[FLUX]] = %[[STEP]]
// CHECK:      dist.clear max %[[TOTAL]]
// CHECK:      dist.accumulate max %[[TOTAL]]
// CHECK:      dist.combine ["max"] %[[TOTAL]] ["x"]
// CHECK:      %[[MOST:.*]] = dist.get %[[TOTAL]]
// CHECK:      field.print %[[MOST]]
func.func @fusion.simulate() {
  %u = field.load @u : !whole
  %right = field.shift %u "x" 1 : !whole -> !half
  %left = field.shift %u "x" -1 : !whole -> !half
  %step = field.map sub %right, %left : !half, !half -> !half
  field.store @flux = %step : !half
  %most = field.reduce max %u ["x"] : !whole -> f64
  field.print %most : f64
  return
}
