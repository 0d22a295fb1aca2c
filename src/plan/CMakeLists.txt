seqshoal_part(plan SOURCES binding.cpp device_budget.cpp grid.cpp length_histogram.cpp scheduler.cpp timeline.cpp)
