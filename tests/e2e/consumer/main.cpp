#include <iostream>
#include <seqshoal/search.hpp>

int main() {
  const std::vector<seqshoal::Sequence> database = {{"unrelated", "GGGGGGGG"}, {"related", "PPMKWYHWPP"}};
  for (const seqshoal::Hit& hit : seqshoal::search({{"query", "MKWYHW"}}, database)) {
    std::cout << database[hit.subject].header << ' ' << hit.score << ' ' << hit.alignment.cigar << '\n';
  }
}
