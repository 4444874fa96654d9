# A toolchain file for Debian's cross compilers. SNUG_TRIPLET names one, such as aarch64-linux-gnu,
# and CMAKE_SYSROOT is a folder from scripts/make-sysroot.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SNUG_TRIPLET)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${SNUG_TRIPLET})
set(CMAKE_CXX_COMPILER ${SNUG_TRIPLET}-g++)
set(CMAKE_SKIP_RPATH ON)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
    ${CMAKE_SYSROOT}/usr/lib/${SNUG_TRIPLET}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
# Where the linker finds the libraries' own libraries.
set(CMAKE_EXE_LINKER_FLAGS_INIT
    -Wl,-rpath-link,${CMAKE_SYSROOT}/lib/${SNUG_TRIPLET}:${CMAKE_SYSROOT}/usr/lib/${SNUG_TRIPLET})
