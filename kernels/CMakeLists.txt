seqshoal_embed(matrix_file data/BLOSUM* data/PAM*)
seqshoal_part(scoring SOURCES matrix.cpp scoring.cpp reference/hmm.cpp reference/scalar.cpp striped/profile.cpp
                              ${CMAKE_CURRENT_BINARY_DIR}/matrix_file.cpp)
