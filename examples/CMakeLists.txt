add_executable(corridor corridor.c)
target_link_libraries(corridor PRIVATE qbrain::static)

add_executable(camera camera.c)
target_link_libraries(camera PRIVATE qbrain::static)
