shaders:
  - source: fill.comp
