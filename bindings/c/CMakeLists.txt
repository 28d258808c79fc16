# add_subdirectory() this folder, and link ordain::static or ordain::shared. Cargo builds both.
cmake_minimum_required(VERSION 3.21)
project(ordain LANGUAGES C)

set(ORDAIN_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(ORDAIN_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(ORDAIN_TARGET "" CACHE STRING "Rust's name for the target, if it cannot be inferred")
set(ORDAIN_FEATURES default CACHE STRING "Any of dialects, fluent and tables, with commas between")
find_program(ORDAIN_CARGO cargo REQUIRED)
include("${CMAKE_CURRENT_SOURCE_DIR}/target.cmake")

set(options --package ordain-c --profile "${ORDAIN_PROFILE}" --target-dir "${ORDAIN_TARGET_DIR}")
list(APPEND options --no-default-features "--features=${ORDAIN_FEATURES}")
string(REGEX REPLACE "^dev$" debug folder "${ORDAIN_PROFILE}")
ordain_rust_target(target)
set(environment "")
if(target)
  list(APPEND options --target "${target}")
  set(folder "${target}/${folder}")
  ordain_rust_tools("${target}" environment)
endif()

set(folder "${ORDAIN_TARGET_DIR}/${folder}")
set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}ordain${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${folder}/${CMAKE_SHARED_LIBRARY_PREFIX}ordain${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(imports "")
if(MINGW)
  # Unlike MinGW's own tools, Cargo gives a DLL no `lib` prefix.
  set(shared "${folder}/ordain.dll")
  set(imports "${folder}/libordain.dll.a")
elseif(WIN32)
  set(imports "${shared}.lib")
endif()

add_custom_target(ordain_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${ORDAIN_CARGO}" build ${options}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${static}" "${shared}" ${imports}
  USES_TERMINAL VERBATIM)

if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # Cargo's archive would replace `cbrt` and other functions of the host's C library.
  set(symbols "${CMAKE_CURRENT_SOURCE_DIR}/libm-symbols.txt")
  set(from_cargo "${static}")
  set(static "${CMAKE_CURRENT_BINARY_DIR}/libordain.a")
  add_custom_command(OUTPUT "${static}"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard "--localize-symbols=${symbols}" "${from_cargo}" "${static}"
    DEPENDS ordain_cargo "${from_cargo}" "${symbols}"
    VERBATIM)
endif()
add_custom_target(ordain_libraries ALL DEPENDS "${static}")
add_dependencies(ordain_libraries ordain_cargo)

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(ordain::${kind} ${type} IMPORTED GLOBAL)
  set_target_properties(ordain::${kind} PROPERTIES IMPORTED_LOCATION "${${kind}}")
  target_include_directories(ordain::${kind} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(ordain::${kind} ordain_libraries)
endforeach()

if(WIN32)
  set_target_properties(ordain::shared PROPERTIES IMPORTED_IMPLIB "${imports}")
  target_link_libraries(ordain::static INTERFACE ws2_32 userenv ntdll bcrypt dbghelp)
else()
  find_package(Threads REQUIRED)
  set_target_properties(ordain::shared PROPERTIES IMPORTED_NO_SONAME TRUE)
  target_link_libraries(ordain::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()
