#pragma once

#include <system_error>
#include <thread>

namespace seqshoal {

template <class Function>
std::jthread start_thread(Function function) {
  try {
    return std::jthread(std::move(function));
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(),
                            "cannot start a thread; lower --threads, or raise the limits on processes and memory");
  }
}

}  // namespace seqshoal
