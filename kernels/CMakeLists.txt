file(GLOB data_files CONFIGURE_DEPENDS data/BLOSUM* data/PAM* data/*.tsv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${data_files})
set(EMBEDDED_FILES "")
foreach(path ${data_files})
  cmake_path(GET path FILENAME name)
  file(READ ${path} content)
  string(APPEND EMBEDDED_FILES "  if (name == \"${name}\") return R\"file(${content})file\";\n")
endforeach()
configure_file(embedded_data.cpp.in embedded_data.cpp @ONLY)

seqshoal_part(scoring SOURCES cutoffs.cpp matrix.cpp scoring.cpp statistics.cpp reference/scalar.cpp
                              masking/dust.cpp masking/mask.cpp masking/seg.cpp
                              ${CMAKE_CURRENT_BINARY_DIR}/embedded_data.cpp)
