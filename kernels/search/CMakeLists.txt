seqshoal_part(search_kernel SOURCES search_kernel.cpp settings.cpp windows.cpp USES seqshoal_gpu)
