// RUN: fusion-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{names no state}}
  %0 = field.load @u : f64
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f() {
  // expected-error @+1 {{must have the state's type}}
  %0 = field.load @u : f64
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: !field.array<f64, x half>) {
  // expected-error @+1 {{has a value that does not fit the state}}
  field.store @u = %a : !field.array<f64, x half>
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: f64) {
  // expected-error @+1 {{has a condition that does not fit the state}}
  field.store @u = %a : f64 where %a : f64
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: f64, %n: i64) {
  field.evolve rk4 %a {
    // expected-error @+1 {{has a value that does not fit the state}}
    field.rate @u = %n : i64
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs exactly one way out}}
  field.loop {
  }
  return
}

// -----

field.output @o "o" ["u"] [[]]
func.func @f(%n: i64, %t: f64) {
  // expected-error @+1 {{must give one value for each item of an output}}
  field.record @o %n, %t
  return
}

// -----

field.output @o "o" ["u"] [["x"]]
func.func @f(%n: i64, %t: f64) {
  // expected-error @+1 {{has an item whose axes are not those of the output}}
  field.record @o %n, %t(%t : f64)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs an equation}}
  field.solve direct {
  }
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: f64) {
  // expected-error @+1 {{has options that do not fit its method}}
  field.solve direct with ["rtol", "eps"](%a : f64) {
    field.equation @u = %a : f64
  }
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: f64) {
  // expected-error @+1 {{keeps a state that is not an unknown}}
  field.solve response kept [@v] {
    field.equation @u = %a : f64
  }
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"]
func.func @f(%a: !field.array<f64, y>) {
  field.solve direct {
    // expected-error @+1 {{has a value that does not fit the state}}
    field.equation @u = %a : !field.array<f64, y>
  }
  return
}
