// RUN: fusion-opt %s --expand-evolve | FileCheck %s --implicit-check-not=field.evolve \
// RUN:   --implicit-check-not=field.rate --implicit-check-not=field.store

!line = !field.array<f64, x>
!mask = !field.array<i1, x>
field.axis @x nodes
field.state @fusion.t clock : f64
field.state @u field : !line order ["x"]
field.state @a field : f64
field.state @b field : f64
field.state @c field : f64
field.state @d field : f64

// Each scheme gets only the scratch that it needs.
// CHECK:      field.state @a field
// CHECK-NEXT: field.state @b field
// CHECK-NEXT: field.state @b.start scratch
// CHECK-NEXT: field.state @c field
// CHECK-NEXT: field.state @c.start scratch
// CHECK-NEXT: field.state @d field
// CHECK-NEXT: field.state @d.sum scratch
// CHECK-NEXT: field.state @d.start scratch

// Both rates are taken before either field changes.
// CHECK-LABEL: @euler
// CHECK:       %[[A:.*]] = field.load @a
// CHECK:       %[[B:.*]] = field.load @b
// CHECK:       %[[A0:.*]] = field.load @a
// CHECK:       %[[DA:.*]] = field.map mul %arg0, %[[B]]
// CHECK:       %[[A1:.*]] = field.map add %[[A0]], %[[DA]]
// CHECK:       %[[B0:.*]] = field.load @b
// CHECK:       %[[DB:.*]] = field.map mul %arg0, %[[A]]
// CHECK:       %[[B1:.*]] = field.map add %[[B0]], %[[DB]]
// CHECK:       field.store @a = %[[A1]]
// CHECK:       field.store @b = %[[B1]]
func.func @euler(%dt: f64) {
  field.evolve euler %dt {
    %a = field.load @a : f64
    %b = field.load @b : f64
    field.rate @a = %b : f64
    field.rate @b = %a : f64
  }
  return
}

// CHECK-LABEL: @midpoint_sets_the_time
// CHECK:       %[[T0:.*]] = field.load @fusion.t
// CHECK:       field.store @b.start
// CHECK:       field.store @b =
// CHECK:       %[[HALF:.*]] = arith.constant 5.000000e-01
// CHECK:       %[[ELAPSED:.*]] = field.map mul %arg0, %[[HALF]]
// CHECK:       %[[T1:.*]] = field.map add %[[T0]], %[[ELAPSED]]
// CHECK:       field.store @fusion.t = %[[T1]]
// CHECK:       %[[K:.*]] = field.load @fusion.t
// CHECK:       %[[START:.*]] = field.load @b.start
// CHECK:       %[[CHANGE:.*]] = field.map mul %arg0, %[[K]]
// CHECK:       %[[END:.*]] = field.map add %[[START]], %[[CHANGE]]
// CHECK:       field.store @b = %[[END]]
// CHECK:       field.store @fusion.t = %[[T0]]
func.func @midpoint_sets_the_time(%dt: f64) {
  field.evolve midpoint %dt {
    %t = field.load @fusion.t : f64
    field.rate @b = %t : f64
  }
  return
}

// CHECK-LABEL: @ssprk3
// CHECK:       field.store @c.start
// CHECK:       field.store @c =
// CHECK:       arith.constant 2.500000e-01
// CHECK:       field.store @c =
// CHECK:       arith.constant 0.66666666666666663
// CHECK:       field.store @c =
func.func @ssprk3(%dt: f64, %k: f64) {
  field.evolve ssprk3 %dt {
    field.rate @c = %k : f64
  }
  return
}

// CHECK-LABEL: @rk4
// CHECK:       field.store @d.start
// CHECK:       field.store @d =
// CHECK:       field.store @d.sum
// CHECK:       field.store @d =
// CHECK-NOT:   @d.sum
// CHECK:       field.store @d =
// CHECK:       field.load @d.sum
// CHECK:       arith.constant 0.33333333333333331
// CHECK:       field.store @d =
func.func @rk4(%dt: f64, %k: f64) {
  field.evolve rk4 %dt {
    field.rate @d = %k : f64
  }
  return
}

// The guard is outermost, so that it masks faults in the rest of the condition.
// CHECK-LABEL: @condition
// CHECK:       %[[GUARD:.*]] = field.interior
// CHECK:       %[[MASKED:.*]] = field.map select %arg2, %arg1,
// CHECK:       %[[RATE:.*]] = field.map select %[[GUARD]], %[[MASKED]],
// CHECK:       field.map mul %arg0, %[[RATE]]
// CHECK:       field.store @u
func.func @condition(%dt: f64, %k: !line, %c: !mask) {
  field.evolve euler %dt {
    %one = arith.constant 1 : i64
    %guard = field.interior %one, %one : !mask
    %where = field.map logical_and %c, %guard : !mask, !mask -> !mask
    field.rate @u = %k : !line where %where : !mask
  }
  return
}
