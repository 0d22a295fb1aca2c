seqshoal_test(io SOURCES database_test.cpp sequence_file_test.cpp USES seqshoal_io)
