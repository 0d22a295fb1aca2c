seqshoal_test(results SOURCES file_test.cpp report_test.cpp sample_search.cpp text_test.cpp USES seqshoal_results)
