file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
endif()

# Fused or reordered arithmetic would give other bits on other processors. These come after the
# host project's flags, so they also undo its fast-math. Packing neighbouring counters into vectors
# only lengthens the chain from one step to the next.
if(MSVC)
  set(options /fp:precise /EHs-c- /GR- /W4 /wd4324 /wd4127 $<$<BOOL:${QBRAIN_WERROR}>:/WX>
              $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
  set(options -fno-fast-math -ffp-contract=off -fno-math-errno -fno-exceptions -fno-rtti
              -fno-tree-slp-vectorize -ffunction-sections -fdata-sections -Wall -Wextra -Wshadow -Wconversion
              -Wno-sign-conversion $<$<BOOL:${QBRAIN_WERROR}>:-Werror>)
endif()

function(qbrain_compile target)
  target_include_directories(${target} PRIVATE src include)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE ${options})
  target_compile_definitions(${target} PRIVATE QB_BUILDING
    $<$<BOOL:${WIN32}>:NOMINMAX WIN32_LEAN_AND_MEAN> $<$<BOOL:${MSVC}>:_HAS_EXCEPTIONS=0>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Only api/ differs between the shared and the static library, in what it exports.
set(api_sources ${sources})
list(FILTER api_sources INCLUDE REGEX "/src/api/[^/]*$")
list(REMOVE_ITEM sources ${api_sources})
add_library(qbrain_core OBJECT ${sources})
add_library(qbrain SHARED ${api_sources} $<TARGET_OBJECTS:qbrain_core>)
add_library(qbrain_static STATIC ${api_sources} $<TARGET_OBJECTS:qbrain_core>)
add_library(qbrain::qbrain ALIAS qbrain)
add_library(qbrain::static ALIAS qbrain_static)

foreach(target qbrain_core qbrain qbrain_static)
  qbrain_compile(${target})
endforeach()
foreach(target qbrain qbrain_static)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()
target_compile_definitions(qbrain_static PUBLIC QB_STATIC)

if(WIN32)
  set_target_properties(qbrain PROPERTIES PREFIX "")
  target_link_options(qbrain PRIVATE $<$<BOOL:${MINGW}>:-static>)
elseif(NOT APPLE)
  target_link_options(qbrain PRIVATE LINKER:--gc-sections LINKER:--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
