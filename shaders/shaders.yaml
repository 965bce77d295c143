# The example set: compute kernels over element types and tile sizes, and a graphics pair.
flags: [--target-env=vulkan1.2, -O]

features:
  coopmat: GL_KHR_cooperative_matrix
  subgroups: GL_KHR_shader_subgroup_arithmetic
  storage8: GL_EXT_shader_8bit_storage

shaders:
  - source: matmul.comp
    name: matmul_{type}_{TILE}_{b}_{activation}
    axes:
      type: &types
        f32: &f32 {defines: {ELEMENT: float}}
        f16: &f16 {defines: {ELEMENT: float16_t, NEEDS_16BIT: 1}}
        i32: {defines: {ELEMENT: int, WIDE: int}}
        i16: {defines: {ELEMENT: int16_t, WIDE: int, NEEDS_16BIT: 1}}
        i8: {defines: {ELEMENT: int8_t, WIDE: int, NEEDS_8BIT: 1}, requires: [storage8]}
      TILE: [4, 8, 16, 32]
      b:
        plain: {}
        transposed: {defines: {TRANSPOSED: 1}}
      activation: &activations
        linear: {}
        relu: {defines: {ACTIVATION: relu}}
        gelu: {defines: {ACTIVATION: gelu}}
        silu: {defines: {ACTIVATION: silu}}
    exclude: &smooth_integers
      - {type: [i32, i16, i8], activation: [gelu, silu]}

  - source: matmul_coop.comp
    name: matmul_coop_f16_{TILE}
    defines: {ELEMENT: float16_t, NEEDS_16BIT: 1}
    requires: [coopmat]
    axes:
      TILE: [8, 16]

  - source: elementwise.comp
    name: "{COMBINE}_{type}_{WIDTH}_{activation}"
    axes:
      COMBINE: [add, sub, mul, min, max]
      type: *types
      WIDTH: [64, 128, 256]
      activation: *activations
    exclude: *smooth_integers

  - source: normalize.comp
    name: "{kind}_{type}_{WIDTH}_{fold}"
    axes:
      kind:
        softmax: {defines: {SOFTMAX: 1}}
        rms_norm: {}
      type: {f32: *f32, f16: *f16}
      WIDTH: [32, 64, 128, 256]
      fold:
        shared: {}
        subgroup: {defines: {SUBGROUPS: 1}, requires: [subgroups]}

  - source: preview.vert
    name: preview_vert

  - source: preview.frag
    name: preview_frag_{palette}
    axes:
      palette:
        grey: {}
        heat: {defines: {HEAT: 1}}
