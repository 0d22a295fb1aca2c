seqshoal_part(engine
  SOURCES agent.cpp coordinator.cpp group_source.cpp journal.cpp messages.cpp mpi_pump.cpp mpi_world.cpp muster.cpp
          open_block.cpp run.cpp session.cpp worker.cpp
  USES seqshoal_device seqshoal_io MPI::MPI_CXX PkgConfig::XXHASH)
