# Tells Cargo what CMake is building for.

# Sets `result` to Rust's name for the target, or to nothing if that is Cargo's default.
function(ordain_rust_target result)
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
  if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    set(processor "${CMAKE_OSX_ARCHITECTURES}")
  elseif(CMAKE_C_COMPILER_ARCHITECTURE_ID AND WIN32)
    set(processor "${CMAKE_C_COMPILER_ARCHITECTURE_ID}")
  endif()
  string(TOLOWER "${processor}" processor)
  string(REGEX REPLACE "^(amd64|x64)$" x86_64 processor "${processor}")
  string(REGEX REPLACE "^arm64$" aarch64 processor "${processor}")
  string(REGEX REPLACE "^x86$" i686 processor "${processor}")

  set(system "")
  if(MINGW)
    set(system pc-windows-gnu)
  elseif(WIN32)
    set(system pc-windows-msvc)
  elseif(CMAKE_SYSTEM_NAME STREQUAL Darwin)
    set(system apple-darwin)
  elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
    set(system unknown-linux-gnu)
  endif()

  # On Windows and macOS, even a native build may not be for Cargo's default.
  if(ORDAIN_TARGET OR NOT (CMAKE_CROSSCOMPILING OR WIN32 OR CMAKE_OSX_ARCHITECTURES))
    set(${result} "${ORDAIN_TARGET}" PARENT_SCOPE)
  elseif(system AND processor MATCHES "^(x86_64|aarch64|i686)$")
    set(${result} "${processor}-${system}" PARENT_SCOPE)
  else()
    message(FATAL_ERROR "Ordain cannot infer Rust's target for `${CMAKE_SYSTEM_NAME}` on `${processor}`. "
                        "Set ORDAIN_TARGET to one of `rustc --print target-list`.")
  endif()
endfunction()

# Sets `result` to the environment variables that make Cargo use CMake's cross-compiler. Those that
# the user has set are left alone.
function(ordain_rust_tools target result)
  set(variables "")
  # Clang and MSVC need more options than their path, so they are the user's to configure.
  if(CMAKE_CROSSCOMPILING AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(REPLACE "-" "_" lower "${target}")
    string(TOUPPER "${lower}" upper)
    set(names CARGO_TARGET_${upper}_LINKER CC_${lower} AR_${lower})
    set(tools "${CMAKE_C_COMPILER}" "${CMAKE_C_COMPILER}" "${CMAKE_AR}")
    foreach(name tool IN ZIP_LISTS names tools)
      if(NOT DEFINED ENV{${name}})
        list(APPEND variables "${name}=${tool}")
      endif()
    endforeach()
  endif()
  set(${result} "${variables}" PARENT_SCOPE)
endfunction()
