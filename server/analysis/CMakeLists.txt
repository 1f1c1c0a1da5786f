# The profiles are compiled in, so that clscope needs no files beside it.
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
foreach(profile ${profiles})
  file(READ ${profile} text)
  string(APPEND texts "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT built_in_profiles.inc CONTENT "@texts@" @ONLY)
set_property(SOURCE profiles.cpp TARGET_DIRECTORY server PROPERTY INCLUDE_DIRECTORIES
             ${CMAKE_CURRENT_BINARY_DIR})
