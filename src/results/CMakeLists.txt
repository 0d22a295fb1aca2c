seqshoal_part(results
  SOURCES blast_numbers.cpp export.cpp hit_view.cpp pairwise.cpp record_table.cpp result_layout.cpp result_reader.cpp
          result_writer.cpp run_file.cpp sinks.cpp table_reader.cpp table_writer.cpp tabular.cpp text_format.cpp
          text_writer.cpp
  USES seqshoal_io seqshoal_scoring)
