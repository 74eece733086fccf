// RUN: fusion-opt %s --capture-statement="statement=0 step=5 skip=2" | FileCheck %s --implicit-check-not=fusion.begins
// RUN: fusion-opt %s --capture-statement="statement=1" | FileCheck %s --check-prefix=STAGES
// RUN: not fusion-opt %s --capture-statement="statement=2" 2>&1 | FileCheck %s --check-prefix=NONE

// NONE: error: no marked statement has the number 2

// CHECK: fusion.capture = {calls = 1 {{.*}} file = "a.fus", format_version = 1 {{.*}} line = 4
// CHECK: "capture/inputs" ["capture.call", "field.u", "field.steady", "field.s.before.1"]
// CHECK: "capture/results" ["field.u"]
// CHECK: %[[EARLIER:.*]] = field.load @s :
// CHECK: field.store @idle
// CHECK: field.map ge {{.*}} %c5_i64
// CHECK: field.map eq {{.*}} %c2_i64
// CHECK: scf.if %[[DUE:.*]] {
// CHECK:   field.record @"capture/inputs" {{.*}}, %[[EARLIER]] :
// CHECK: field.store @u
// CHECK: scf.if %[[DUE]] {
// CHECK:   field.record @"capture/results"

// STAGES:     "capture/inputs" ["capture.call", "field.s"]
// STAGES:     "capture/results" ["field.s.rate"]
// STAGES:     "capture/inputs.1"
// STAGES:     "capture/results.1"
// STAGES-NOT: field.evolve
// STAGES-COUNT-2: field.store @s.rate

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
