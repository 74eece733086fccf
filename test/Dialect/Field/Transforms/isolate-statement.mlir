// RUN: fusion-opt %s --isolate-statement="statement=0" | FileCheck %s --implicit-check-not=@idle --implicit-check-not=field.evolve
// RUN: fusion-opt %s --isolate-statement="statement=0" --hoist-invariants | FileCheck %s --check-prefix=HOISTED
// RUN: fusion-opt %s --isolate-statement="statement=1" | FileCheck %s --check-prefix=RATE

// CHECK: fusion.inputs = [{axes = ["x"], name = "field.u"}, {axes = [], name = "field.steady"}, {axes = [], name = "field.s.before.1"}]
// CHECK: %[[U:.*]] = field.read
// CHECK: field.store @steady
// CHECK: scf.for
// CHECK:   } else {
// CHECK-NEXT: field.store @u = %[[U]]
// CHECK-NEXT: field.store @s.before.1
// CHECK:   field.load @s.before.1
// CHECK:   %[[FROZEN:.*]] = field.map exp
// CHECK:   field.loop time
// CHECK:     field.map mul %[[FROZEN]]
// CHECK:     field.store @u
// CHECK:     field.restore @u
// CHECK: field.record @replay

// Only what the whole program would hoist leaves the timed loop.
// HOISTED: field.map sin
// HOISTED: scf.for
// HOISTED:   field.map exp
// HOISTED:   field.loop time
// HOISTED:     field.map mul

// RATE:     "replay" ["field.s.rate"]
// RATE:     field.loop time
// RATE-NOT:   field.rate
// RATE:       field.store @s.rate

field.axis @x nodes
field.state @fusion.t clock : f64
field.state @fusion.step clock : i64
field.state @u field : !field.array<f64, x> order ["x"]
field.state @s field : f64
field.state @steady field : f64
field.state @idle field : f64

func.func @fusion.simulate() {
  field.declarations {
  }
  %true = arith.constant true
  %one = arith.constant 1.0 : f64
  field.loop time {
    field.break_unless %true
    %s = field.load @s : f64
    %frozen = field.map exp %s : f64 -> f64
    field.store @s = %one : f64
    field.store @idle = %one : f64

    %0 = arith.constant {fusion.begins} true loc("a.fus":4:3)
    %steady = field.load @steady : f64
    %sine = field.map sin %steady : f64 -> f64
    %product = field.map mul %frozen, %sine : f64, f64 -> f64
    field.store @u = %product : f64
    %1 = arith.constant {fusion.ends} true loc("a.fus":4:3)

    field.evolve midpoint %one {
      %2 = arith.constant {fusion.begins} true loc("a.fus":6:5)
      field.rate @s = %one : f64
      %3 = arith.constant {fusion.ends} true loc("a.fus":6:5)
    }
  }
  return
}
