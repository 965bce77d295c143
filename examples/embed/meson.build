project('embed', 'c')

kernels = custom_target(
  'kernels',
  input: '../../shaders/shaders.yaml',
  output: ['kernels.c', 'kernels.h'],
  depfile: 'kernels.d',
  command: [find_program('shaderd-client'), 'build', '@INPUT@', '-o', '@OUTDIR@',
            '--embed', 'kernels', '--reflect',
            '--depfile', '@DEPFILE@', '--depfile-target', '@OUTPUT0@'],
)
executable('embed', 'main.c', 'gpu.c', 'layout.c', kernels, dependencies: dependency('vulkan'))
