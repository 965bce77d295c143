# What is installed besides the programs, and the package.

set(package_folder "${SHADERD_LIBDIR}/cmake/shaderd")
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/${package_folder}/shaderdConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT) # a cross build runs the programs of its host
configure_file(cmake/shaderdConfig.cmake "${package_folder}/shaderdConfig.cmake" COPYONLY)
foreach(set shaderd shaderdLibrary)
  export(EXPORT ${set} NAMESPACE shaderd:: FILE "${package_folder}/${set}Targets.cmake")
  install(EXPORT ${set} NAMESPACE shaderd:: FILE ${set}Targets.cmake DESTINATION "${package_folder}")
endforeach()
install(FILES cmake/shaderdConfig.cmake
  "${PROJECT_BINARY_DIR}/${package_folder}/shaderdConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH PKGCONFIG_TO_PREFIX "/prefix/${SHADERD_LIBDIR}/pkgconfig" /prefix)
string(REGEX REPLACE "/$" "" PKGCONFIG_TO_PREFIX "${PKGCONFIG_TO_PREFIX}")
configure_file(cmake/shaderd.pc.in shaderd.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/shaderd.pc" DESTINATION "${SHADERD_LIBDIR}/pkgconfig")
install(FILES include/shaderd.h DESTINATION "${SHADERD_INCLUDEDIR}")

install(DIRECTORY docs/man/ DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}/docs" PATTERN man EXCLUDE)
install(DIRECTORY examples shaders DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
foreach(program shaderd shaderd-client)
  install(FILES contrib/completions/shaderd.bash RENAME ${program}
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endforeach()
install(FILES contrib/completions/shaderd.zsh RENAME _shaderd
  DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
if(HAS_SYSTEMD)
  configure_file(cmake/InstallUnits.cmake.in InstallUnits.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/InstallUnits.cmake")
endif()

if(WIN32 OR APPLE)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR DEB)
  # The units name their program by its path, so they must see the real prefix.
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The shaderd authors")
set(CPACK_PACKAGE_DESCRIPTION "A stand-in for glslc that keeps its compilers resident and caches
their results, builds sets of shader variants, and shares a cache within a team.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan-dev, spirv-headers") # for inspect and probe
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "glslc, glslang-tools")
if(BUILTIN_LIBRARY MATCHES "^/usr/lib/")
  # It is loaded at run time, where dpkg-shlibdeps cannot see it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libshaderc1)
endif()
include(CPack)
