// RUN: fusion-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: !field.array<f64, x, y>, %n: i64) {
  // expected-error @+1 {{must move by whole steps}}
  %0 = field.linked_shift %a "x" 1 twist "y" by %n : !field.array<f64, x, y>, i64
      -> !field.array<f64, x, y>
  return
}

// -----

func.func @f(%a: !field.array<f64, x, y>, %n: f64) {
  // expected-error @+1 {{takes an i64 twist}}
  %0 = field.linked_shift %a "x" 2 twist "y" by %n : !field.array<f64, x, y>, f64
      -> !field.array<f64, x, y>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{takes real or complex elements, and gives complex ones}}
  %0 = field.fft %a ["x"] to ["k"] : !field.array<f64, x> -> !field.array<f64, k>
  return
}

// -----

func.func @f(%a: !field.array<f64, x half>) {
  // expected-error @+1 {{takes whole points}}
  %0 = field.fft %a ["x"] to ["k"] : !field.array<f64, x half> -> !field.array<complex<f64>, k>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{needs one target for each source axis}}
  %0 = field.fft %a ["y"] to ["k"] : !field.array<f64, x> -> !field.array<complex<f64>, k>
  return
}

// -----

func.func @f(%a: !field.array<f64, k, x>) {
  // expected-error @+1 {{has a target that its input has already}}
  %0 = field.fft %a ["x"] to ["k"] : !field.array<f64, k, x> -> !field.array<complex<f64>, k>
  return
}

// -----

func.func @f(%a: !field.array<f64, k>) {
  // expected-error @+1 {{takes complex elements}}
  %0 = field.ifft %a ["k"] to ["x"] : !field.array<f64, k> -> !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{needs a multiplier over the modes}}
  %0 = field.filter %a ["x"] by %a ["k"] : !field.array<f64, x>, !field.array<f64, x>
      -> !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<i64, x>, %m: !field.array<f64, k>) {
  // expected-error @+1 {{takes real or complex operands}}
  %0 = field.filter %a ["x"] by %m ["k"] : !field.array<i64, x>, !field.array<f64, k>
      -> !field.array<i64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>, %n: i64, %p: f64) {
  // expected-error @+1 {{needs one position for each named axis}}
  %0 = field.interp spline(%n) %a ["y"](%p : f64) : !field.array<f64, x> -> f64
  return
}

// -----

func.func @f(%a: !field.array<f64, x>, %n: i64) {
  // expected-error @+1 {{takes f64 positions}}
  %0 = field.interp spline(%n) %a ["x"](%n : i64) : !field.array<f64, x> -> f64
  return
}
