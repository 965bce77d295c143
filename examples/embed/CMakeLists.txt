# Embeds the example set in a program, which runs one of its kernels.
cmake_minimum_required(VERSION 3.21)
project(embed LANGUAGES C)

find_package(shaderd REQUIRED)
find_package(Vulkan REQUIRED)
set(MANIFEST ../../shaders/shaders.yaml CACHE STRING "The example set's manifest")

add_executable(embed main.c gpu.c layout.c)
target_link_libraries(embed PRIVATE Vulkan::Vulkan)
shaderd_add_shaders(embed MANIFEST "${MANIFEST}" NAME kernels REFLECT)
