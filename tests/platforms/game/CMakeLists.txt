# A C project that uses qbrain: from QBRAIN_SOURCE if that is given, or else as installed.
cmake_minimum_required(VERSION 3.20)
project(game LANGUAGES C)

if(QBRAIN_SOURCE)
  add_subdirectory(${QBRAIN_SOURCE} qbrain)
else()
  find_package(qbrain ${WANTED_VERSION} REQUIRED)
endif()

foreach(kind qbrain static)
  add_executable(with_${kind} ${GAME_SOURCE})
  target_link_libraries(with_${kind} PRIVATE qbrain::${kind})
endforeach()
