// Compiles, unless a macro picks one of the mistakes.
#include "seqshoal/run.hpp"

struct Kernel {
#ifdef NO_RECORD
  struct Result {};
#elif defined(OWNING_RECORD)
  struct Record {
    std::uint32_t sequence;
    std::string text;
  };
#elif defined(NO_SEQUENCE)
  struct Record {
    int sequence;
  };
#else
  struct Record {
    std::uint32_t sequence;
  };
#endif
#ifdef NO_CONSTRUCTOR
  explicit Kernel(int width);
#endif
#if !defined(NO_RUN) && !defined(NO_RECORD)
  void run(const seqshoal::Tile&, seqshoal::Cpu&, std::vector<Record>&);
#endif
};

void use(const std::function<seqshoal::Job()>& prepare) { seqshoal::run<Kernel>({}, prepare); }
