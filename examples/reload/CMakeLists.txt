# A program that ships embedded modules, and reloads them from the manifest while it is developed.
cmake_minimum_required(VERSION 3.21)
project(reload LANGUAGES C)

find_package(shaderd REQUIRED)
find_package(Vulkan REQUIRED)
option(RELOAD "Reload the shaders when their sources change; turn this off for a release" ON)

add_executable(scale main.c ../embed/gpu.c ../embed/layout.c)
target_include_directories(scale PRIVATE ../embed)
target_link_libraries(scale PRIVATE Vulkan::Vulkan)
shaderd_add_shaders(scale MANIFEST shaders/shaders.yaml NAME kernels REFLECT)

if(RELOAD)
  target_sources(scale PRIVATE reloader.c)
  target_compile_definitions(scale PRIVATE "MANIFEST=\"${PROJECT_SOURCE_DIR}/shaders/shaders.yaml\"")
  target_link_libraries(scale PRIVATE shaderd::shaderd)
endif()
