seqshoal_part(base SOURCES files.cpp thread_pool.cpp units.cpp)
