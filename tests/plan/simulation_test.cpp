// The real scheduler against a simulated cluster, dealt to as src/engine/coordinator.cpp deals.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "src/plan/device_budget.hpp"
#include "src/plan/scheduler.hpp"

namespace seqshoal {
namespace {

/// 100 GB of proteins with log-normal lengths.
LengthHistogram large_database() {
  LengthHistogram lengths;
  for (std::uint32_t length = 10; length <= 35000; ++length) {
    const double z = std::log(length / 280.0) / 0.7;
    lengths.add(length, static_cast<std::uint32_t>(1.6e8 * std::exp(-z * z / 2) / length) + 1);
  }
  return lengths;
}

/// Workers run at 2.5 to 10 TCUPS, shared evenly by the tiles in their slots. Loading a group stalls the whole GPU,
/// which is worse than in truth.
class Cluster {
 public:
  static constexpr std::size_t size = 256;

  Cluster(const LengthHistogram& lengths, std::uint32_t blocks, double query_residues)
      : lengths_(lengths),
        groups_(cut_groups(lengths, size)),
        scheduler_(lengths, groups_, size),
        query_residues_(query_residues),
        total_cells_(blocks * query_residues * static_cast<double>(lengths.residues())),
        undealt_cells_(total_cells_),
        done_(blocks),
        missing_(blocks, lengths.sequences()) {
    for (std::size_t k = 0; k < size; ++k) workers_.push_back({2.5e12 * (1 + 3.0 * (k * 37 % size) / (size - 1))});
    for (open_blocks(), deal(); finish_next_tile(); deal()) open_blocks();
  }

  double efficiency() const {
    double speed = 0;
    for (const Worker& worker : workers_) speed += worker.speed;
    return total_cells_ / speed / now_;
  }

  double loads_per_group() const {
    double loads = 0;
    for (const Worker& worker : workers_) loads += static_cast<double>(worker.groups.size());
    return loads / static_cast<double>(groups_.size());
  }

  void expect_every_tile_once() {
    for (std::vector<Range>& tiles : done_) {
      std::sort(tiles.begin(), tiles.end(), [](Range a, Range b) { return a.first < b.first; });
      std::uint32_t next = 0;
      for (const Range tile : tiles) ASSERT_EQ(std::exchange(next, tile.end()), tile.first);
      EXPECT_EQ(next, lengths_.sequences());
    }
  }

 private:
  struct Running {
    Lease lease;
    double begin, seconds_left;  // if it had the GPU to itself
  };
  struct Worker {
    double speed;
    Portion portion{4e11};
    std::vector<Running> tiles{};  // the next to end is last
    std::set<std::uint32_t> groups{};

    double seconds_to_next_end() const {
      return tiles.empty() ? INFINITY : tiles.back().seconds_left * static_cast<double>(tiles.size());
    }
  };

  void open_blocks() {
    while (delivered_ < missing_.size() && missing_[delivered_] == 0) ++delivered_;
    for (; opened_ < std::min(missing_.size(), delivered_ + scheduler_.window()); ++opened_) {
      scheduler_.open(opened_, query_residues_, {{0, lengths_.sequences()}});
    }
  }

  void deal() {
    for (bool more = true; std::exchange(more, false);) {
      for (std::size_t k = 0; k < size; ++k) {
        if (workers_[k].tiles.size() == gpu_slots) continue;
        const auto lease = scheduler_.next(k, workers_[k].portion.size(undealt_cells_ / (gpu_slots * size)));
        if (!lease) return;
        start(workers_[k], *lease);
        more = true;
      }
    }
  }

  void start(Worker& worker, const Lease& lease) {
    constexpr double bytes_per_second = 1e10;
    const Range group = groups_.at(lease.group);
    EXPECT_TRUE(lease.places.count > 0 && lease.places.first >= group.first && lease.places.end() <= group.end());
    const double bytes = worker.groups.insert(lease.group).second ? residues_in(lengths_, group) : 0;
    worker.tiles.push_back({lease, now_, lease.cells / worker.speed + bytes / bytes_per_second});
    std::sort(worker.tiles.begin(), worker.tiles.end(),
              [](auto& a, auto& b) { return a.seconds_left > b.seconds_left; });
    undealt_cells_ -= lease.cells;
  }

  bool finish_next_tile() {
    Worker& first = *std::min_element(workers_.begin(), workers_.end(), [](const Worker& a, const Worker& b) {
      return a.seconds_to_next_end() < b.seconds_to_next_end();
    });
    if (first.tiles.empty()) return false;
    const double seconds = first.seconds_to_next_end();
    now_ += seconds;
    for (Worker& worker : workers_) {
      for (Running& tile : worker.tiles) tile.seconds_left -= seconds / static_cast<double>(worker.tiles.size());
    }
    const Running tile = first.tiles.back();
    first.tiles.pop_back();
    first.portion.observe(tile.lease.cells, now_ - tile.begin);
    done_.at(tile.lease.block).push_back(tile.lease.places);
    missing_.at(tile.lease.block) -= tile.lease.places.count;
    return true;
  }

  const LengthHistogram& lengths_;
  std::vector<Range> groups_;
  Scheduler scheduler_;
  double query_residues_, total_cells_, undealt_cells_, now_ = 0;
  std::vector<std::vector<Range>> done_;
  std::vector<std::uint32_t> missing_;
  std::vector<Worker> workers_;
  std::size_t opened_ = 0, delivered_ = 0;
};

class Simulation : public ::testing::TestWithParam<std::uint32_t> {};

TEST_P(Simulation, KeepsUnequalWorkersBusyOnTheirOwnGroups) {
  const LengthHistogram lengths = large_database();
  ASSERT_NEAR(static_cast<double>(lengths.residues()), 1e11, 2e9);
  Cluster cluster(lengths, GetParam(), 1 << 16);
  cluster.expect_every_tile_once();
  EXPECT_GE(cluster.efficiency(), 0.95);
  EXPECT_LE(cluster.loads_per_group(), 1.5);
  std::cout << "efficiency " << cluster.efficiency() << ", loads per group " << cluster.loads_per_group() << '\n';
}

INSTANTIATE_TEST_SUITE_P(Blocks, Simulation, ::testing::Values(1, 4, 16));

}  // namespace
}  // namespace seqshoal
