// RUN: fusion-opt %s --split-input-file --verify-diagnostics

func.func @unresolved() {
  // expected-error @+1 {{must lie at whole or half points}}
  %u = dist.buffer "u" state : !dist.buffer<f64, x either>
  return
}

// -----

func.func @view_without_rules(%g: !dist.buffer<f64>) {
  %u = dist.buffer "u" state : !dist.buffer<f64, x>
  // expected-error @+1 {{needs two values for each rule}}
  %v = dist.view %u (%g : !dist.buffer<f64>) : !dist.buffer<f64, x>
  return
}

// -----

func.func @half_a_box(%i: i64) {
  // expected-error @+1 {{must be bounded by whole boxes}}
  dist.stage ["x"] within [%i] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
  ^body:
  }
  return
}

// -----

func.func @read_after_write(%u: !dist.buffer<f64, x>, %e: f64) {
  // expected-error @+1 {{must end with its writes}}
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    dist.write %u = %e : !dist.buffer<f64, x>, f64
    %value = dist.read %u [0] : !dist.buffer<f64, x> -> f64
  }
  return
}

// -----

func.func @foreign_axis(%u: !dist.buffer<f64, y>) {
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    // expected-error @+1 {{reads along an axis that the stage lacks}}
    %value = dist.read %u [0] : !dist.buffer<f64, y> -> f64
  }
  return
}

// -----

func.func @other_points(%u: !dist.buffer<f64, x half>, %e: f64) {
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    // expected-error @+1 {{must write a buffer with the stage's own axes}}
    dist.write %u = %e : !dist.buffer<f64, x half>, f64
  }
  return
}

// -----

func.func @no_stage(%u: !dist.buffer<f64, x>) {
  // expected-error @+1 {{holds one or more stages, and halos}}
  dist.sweep {
    dist.scan %u "x" : !dist.buffer<f64, x>
  }
  return
}

// -----

func.func @too_few_widths(%u: !dist.buffer<f64, x, y>) {
  // expected-error @+1 {{needs widths for each axis}}
  dist.halo %u [1] [1] {ghosts = array<i1: false>} : !dist.buffer<f64, x, y>
  return
}

// -----

func.func @gather_at_too_few_indices(%u: !dist.buffer<f64, x, y>, %i: !dist.buffer<i64, x>) {
  %whole = dist.buffer "whole" computed {unsplit = ["x", "y"]} : !dist.buffer<f64, x, y>
  // expected-error @+1 {{needs an index for each unsplit axis, for each pick}}
  dist.gather %whole = %u at(%i : !dist.buffer<i64, x>) : !dist.buffer<f64, x, y>
  return
}

// -----

func.func @slice_of_itself(%u: !dist.buffer<f64, x>, %i: i64) {
  // expected-error @+1 {{needs one index for each axis that the target lacks}}
  dist.slice %u = %u ["x"] (%i) : !dist.buffer<f64, x>, !dist.buffer<f64, x>
  return
}

// -----

func.func @transform_without_stages(%u: !dist.buffer<f64, x>) {
  // expected-error @+1 {{holds two stages with as many axes as each other}}
  dist.transform forward "fft" ["x"] ["kx"] (f64 -> complex<f64>) {
    dist.scan %u "x" : !dist.buffer<f64, x>
  }
  return
}

// -----

func.func @multiplier_without_a_stage(%m: !dist.buffer<f64, x>) {
  // expected-error @+1 {{holds one stage}}
  dist.multiplier %m : !dist.buffer<f64, x> {
    dist.scan %m "x" : !dist.buffer<f64, x>
  }
  return
}

// -----

func.func @unknown_combiner(%a: !dist.buffer<f64>) {
  // expected-error @+1 {{needs a combiner for each buffer}}
  dist.combine ["product"] %a ["x"] : !dist.buffer<f64>
  return
}

// -----

func.func @one_margin() {
  // expected-error @+1 {{needs a low and a high margin for each axis}}
  %u = dist.buffer "u" state {margins = array<i64: 1>} : !dist.buffer<f64, x>
  return
}

// -----

func.func @no_extent() {
  // expected-error @+1 {{needs a location and an extent for each of one or more axes}}
  dist.stage ["x"] attributes {half = array<i1: false>, extents = []} {
  ^body:
  }
  return
}

// -----

func.func @too_many_offsets(%u: !dist.buffer<f64, x>) {
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    // expected-error @+1 {{needs an offset for each axis, and an index for each picked one}}
    %value = dist.read %u [0, 0] : !dist.buffer<f64, x> -> f64
  }
  return
}

// -----

func.func @stages_over_other_axes() {
  // expected-error @+1 {{holds stages over the same axes, in the same order}}
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    ^body:
    }
    dist.stage ["y"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    ^body:
    }
  }
  return
}

// -----

func.func @late_walls(%u: !dist.buffer<f64, x>) {
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    ^body:
    }
    // expected-error @+1 {{cannot write walls in the middle of a sweep}}
    dist.halo %u [0] [0] {ghosts = array<i1: false>, walls} : !dist.buffer<f64, x>
  }
  return
}

// -----

func.func @filter_without_a_multiplier() {
  // expected-error @+1 {{needs a mode axis for each axis, and a multiplier only if it is a filter}}
  dist.transform filter "low" ["x"] ["low.m"] (f64 -> f64) {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    ^body:
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
    ^body:
    }
  }
  return
}
