seqshoal_test(cpu SOURCES cpu_test.cpp USES seqshoal_cpu)
