enable_language(CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -g)
if(MINGW)
  # Its `isnan` macro converts to `float` in a branch that is not taken.
  add_compile_options(-Wno-float-conversion)
  add_link_options(-static)
endif()

if(CMAKE_CROSSCOMPILING)
  set(runner ${CMAKE_CROSSCOMPILING_EMULATOR})
else()
  find_program(VALGRIND valgrind REQUIRED)
  set(runner "${VALGRIND}" --quiet --error-exitcode=9 --leak-check=full
      "--suppressions=${CMAKE_CURRENT_SOURCE_DIR}/valgrind.supp")
endif()
set(root "${PROJECT_SOURCE_DIR}/../..")

function(program name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ordain::${library})
  if(WIN32 AND library STREQUAL "shared")
    add_custom_command(TARGET ${name} POST_BUILD COMMAND_EXPAND_LISTS
      COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_RUNTIME_DLLS:${name}> $<TARGET_FILE_DIR:${name}>)
  endif()
endfunction()

program(hash static ../examples/hash.c)

program(garrison static ../examples/garrison.c)
add_test(NAME example COMMAND ${runner} $<TARGET_FILE:garrison>)

set(api_tests main.c check.c rules.c worlds.c columns.c content.c formulas.c handles.c mods.c
    model.c misuse.c promises.c)
program(api shared ${api_tests})
add_test(NAME api COMMAND ${runner} $<TARGET_FILE:api> WORKING_DIRECTORY "${root}")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  program(process static process.c check.c)
  add_test(NAME process COMMAND process)
  add_test(NAME symbols COMMAND bash symbols.sh "${CMAKE_C_COMPILER}" $<TARGET_FILE:ordain::static>
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()

program(threads shared threads.cpp)
find_package(Threads REQUIRED)
target_link_libraries(threads PRIVATE Threads::Threads)
add_test(NAME c++ COMMAND threads)

if(NOT WIN32)
  add_test(NAME exports COMMAND bash exports.sh $<TARGET_FILE:ordain::shared>
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()

# Checks that a program prints the text of a file.
function(prints name expected)
  add_test(NAME ${name} COMMAND bash -o pipefail -c "\"$@\" | diff --strip-trailing-cr \"$0\" -"
           "${expected}" ${runner} $<TARGET_FILE:${name}>)
endfunction()

program(transcript shared transcript.c check.c)
prints(transcript expected.txt)
set_tests_properties(transcript PROPERTIES WORKING_DIRECTORY "${root}/bindings/transcript")

# Each program of the guide must print what the guide says.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/docs/c.md")
file(READ "${root}/docs/c.md" guide)
foreach(word first view)
  string(REGEX MATCH "## A ${word}[^`]+```c\n([^`]+)```\n\n```text\n([^`]+)```" block "${guide}")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/guide_${word}.c" "${CMAKE_MATCH_1}")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/guide_${word}.txt" "${CMAKE_MATCH_2}")
  program(guide_${word} static "${CMAKE_CURRENT_BINARY_DIR}/guide_${word}.c")
  prints(guide_${word} guide_${word}.txt)
endforeach()
