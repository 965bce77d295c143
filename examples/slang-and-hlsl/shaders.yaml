# Builds a Slang and an HLSL shader for Vulkan, and the Slang shader for Metal as well:
#   shaderd-client build shaders.yaml -o out
shaders:
  - source: lit.slang
    compiler: slang
    name: "lit.{entry:ext}"
    axes: {entry: entry_points}
  - source: lit.slang
    compiler: slang
    name: lit
    id: lit_for_metal
    flags: [-target, metal]
  - source: blur.hlsl
    compiler: dxc
    name: "blur_{RADIUS}"
    flags: [-T, cs_6_0, -E, blur]
    axes: {RADIUS: [1, 2, 4]}
