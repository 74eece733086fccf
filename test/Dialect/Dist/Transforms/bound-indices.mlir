// RUN: fusion-opt %s --bound-indices | FileCheck %s

field.axis @x periodic
field.axis @y nodes

// CHECK-LABEL: @wraps_and_clamps
// CHECK-DAG:   %[[NX:.*]] = dist.count "x"
// CHECK-DAG:   %[[I:.*]] = field.map mod %arg1, %[[NX]]
// CHECK-DAG:   dist.count "y" half
// CHECK-DAG:   %[[RAISED:.*]] = field.map max %arg2, %c0
// CHECK-DAG:   %[[J:.*]] = field.map min %[[RAISED]]
// CHECK:       field.pick %arg0 ["x", "y"](%[[I]], %[[J]] :
func.func @wraps_and_clamps(%u: !field.array<f64, x, y half>, %i: i64, %j: i64) -> f64 {
  %point = field.pick %u ["x", "y"] (%i, %j : i64, i64) : !field.array<f64, x, y half> -> f64
  return %point : f64
}
