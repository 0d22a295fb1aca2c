#include "seqshoal/database.hpp"

#include "seqshoal/error.hpp"
#include "src/io/store.hpp"

namespace seqshoal {

Database::Database(const std::string& path, Letters letters, const Notify& notify)
    : store_(Store::open(path, letters, notify)) {}

Database::Database(const std::vector<Sequence>& sequences) : store_(Store::from_sequences(sequences)) {
  if (sequences.empty()) throw InputError("the database holds no sequences");
}

std::uint32_t Database::size() const { return store_->lengths().sequences(); }
std::uint64_t Database::total_residues() const { return store_->lengths().residues(); }
std::uint32_t Database::longest() const { return store_->lengths().longest(); }
std::string_view Database::header(std::uint32_t number) const { return store_->header(number); }
std::string_view Database::residues(std::uint32_t number) const { return store_->residues(number); }

}  // namespace seqshoal
