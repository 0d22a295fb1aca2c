seqshoal_part(plan SOURCES length_histogram.cpp)
