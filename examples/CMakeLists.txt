add_executable(corridor corridor.c)
target_link_libraries(corridor PRIVATE qbrain::static)
