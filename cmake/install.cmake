# The libraries and header, with packages for find_package and pkg-config. All can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS qbrain qbrain_static EXPORT qbrain INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES native/include/qbrain.h TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/qbrain)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/qbrain)
install(EXPORT qbrain NAMESPACE qbrain:: FILE qbrainConfig.cmake DESTINATION ${package})
write_basic_package_version_file(qbrainConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/qbrainConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH include_from_here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(qbrain_install_pc name cflags libs)
  configure_file(cmake/qbrain.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
qbrain_install_pc(qbrain "" "-lqbrain")
qbrain_install_pc(qbrain-static "-DQB_STATIC" "-lqbrain_static -lm -lpthread")
