if(SEQSHOAL_HAS_CUDA)
  seqshoal_part(device SOURCES cuda_device.cpp cuda_slot.cpp group_cache.cpp inventory.cpp
                USES seqshoal_plan seqshoal_claim CUDA::cudart_static)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(seqshoal_device PRIVATE "SEQSHOAL_CUDA_ARCHITECTURES=\"${architectures}\"")
else()
  seqshoal_part(device SOURCES absent.cpp USES seqshoal_plan seqshoal_claim)
endif()
