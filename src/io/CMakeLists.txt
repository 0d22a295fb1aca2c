seqshoal_part(io SOURCES hdf5.cpp USES seqshoal_base HDF5::HDF5)
