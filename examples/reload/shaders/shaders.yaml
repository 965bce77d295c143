shaders:
  - source: scale.comp
    axes:
      WIDTH: [32, 64]
      sign:
        same: {}
        flipped: {defines: {FLIPS: 1}}
