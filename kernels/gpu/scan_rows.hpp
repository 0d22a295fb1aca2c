// One lane's columns of a row, for each recurrence of the scan. docs/architecture.md explains the bound.
//
// All have the same members. advance() takes the substitution scores added to the diagonal, and the edge that the
// lane on the left sent for this row; it returns the edge for the lane on the right. A half whose query ends sends 0.
// In local mode, start_at() opens a gap of that score above each column, and forget_best() begins a new result.
// `phase` counts the steps from one sample to the next.
#pragma once

#include "kernels/gpu/scan_data.hpp"

namespace seqshoal::gpu {

/// What a lane knows of its place.
struct LaneContext {
  LaneParts parts;
  Packed continues = 0;  // all ones in a half whose query goes on in the next lane
  int lane = 0;
  int subject_length = 0;
  Array<int, 2> cutoffs{};  // by half, for a bound
};

/// Invariants:
/// - A cell of the lane's column j is stored as its score + zero_ + (j + 1) * extend. `zero_` rises by `extend` with
/// each
///   step, so a gap that is carried right or down pays for its extension without an instruction.
/// - Edges and `best_` are plain scores: lanes are at different rows, and so have different offsets.
/// - The floors keep every cell and gap at or above the stored form of score 0, so plain sums and differences are safe.
/// - rebase() comes every `chunk_steps` steps. Until `best_` reaches `bound_limit`, no stored value leaves its range.
/// - A cell's score reaches a sampled gap within `slack`, so result() is never below the Smith-Waterman score.
template <Arithmetic arithmetic, Recurrence recurrence, int columns>
class BoundRows {
  using S = Scores<arithmetic>;
  static constexpr bool coarse = recurrence == Recurrence::coarse_bound;
  static constexpr int sample_rows = ScanShape{recurrence}.sample_rows();
  static constexpr int triples = columns / 3, gaps_per_triple = coarse ? 1 : 3;
  static_assert(columns % 3 == 0 && columns <= widest_lane);

 public:
  SEQSHOAL_INLINE BoundRows(const ScanCosts& costs, const LaneContext& context)
      : corner_(both(bound_bias) - costs.extend),
        continues_(context.continues),
        to_top_bit_(pack(to_top_bit(costs, context.cutoffs[0]), to_top_bit(costs, context.cutoffs[1]))) {
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) above_[j] = both(bound_bias) + costs.extend * j;
  }

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int step,
                               int phase) {
    Packed gap = left[0] + zero_;  // gaps are kept before the cost of opening
    corner_ = left[1] + zero_;
    SEQSHOAL_UNROLL
    for (int triple = 0; triple < triples; ++triple) {
      const int j = 3 * triple;
      Packed& first_gap = gap_above_[triple * gaps_per_triple];
      if (phase == 0) first_gap = S::add_max(zero_, costs.floors[triple], first_gap);
      if constexpr (coarse) {
        const Packed early = S::max3(gap, match[j], first_gap);
        first_gap = gap = S::max3(match[j + 1], match[j + 2], early);
        above_[j] = S::max_with_sum(match[j], early, costs.minus_open);
        above_[j + 1] = S::max_with_sum(match[j + 1], early, costs.minus_open);
        above_[j + 2] = S::max_with_sum(match[j + 2], gap, costs.minus_open);
      } else {
        SEQSHOAL_UNROLL
        for (int k = j; k < j + 3; ++k) {
          gap_above_[k] = gap = S::max3(gap, match[k], gap_above_[k]);
          above_[k] = S::max_with_sum(match[k], gap, costs.minus_open);
        }
      }
    }
    const Packed last_zero = zero_ + costs.extend * columns;
    if (phase == sample_rows - 1) {
      const Packed sample = best_gap(costs) - last_zero;
      best_ = S::max(sample, best_);
      if (((sample + to_top_bit_) & both(0x8000)) != 0) last_reach_ = step;
    }
    zero_ += costs.extend;
    return {{{{(gap - last_zero) & continues_, (above_[columns - 1] - last_zero) & continues_}}}};
  }

  /// Takes a chunk's growth out of the stored values.
  SEQSHOAL_INLINE void rebase(const ScanCosts& costs) {
    const Packed growth = costs.extend * chunk_steps;
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) above_[j] -= growth;
    SEQSHOAL_UNROLL
    for (int k = 0; k < triples * gaps_per_triple; ++k) gap_above_[k] -= growth;
    corner_ -= growth;
    zero_ -= growth;
  }

  SEQSHOAL_INLINE void start_at(const ScanCosts& costs, Packed score) {
    SEQSHOAL_UNROLL
    for (int k = 0; k < triples * gaps_per_triple; ++k)
      gap_above_[k] = zero_ + costs.floors[k / gaps_per_triple] + score;
  }
  SEQSHOAL_INLINE void forget_best(const ScanCosts& /*costs*/) { best_ = 0; }

  SEQSHOAL_INLINE int result(const ScanCosts& costs, int half) const { return half_of(best_, half) + slack(costs); }
  SEQSHOAL_INLINE bool reached_cutoff(int half) const { return half_of(best_ + to_top_bit_, half) < 0; }
  /// Of either half's cut-off.
  SEQSHOAL_INLINE int steps_to_last_reach() const { return last_reach_ + 1; }

 private:
  /// What a gap can lose between the best cell and the next sample.
  SEQSHOAL_INLINE static int slack(const ScanCosts& costs) { return (sample_rows - 1 + 2) * costs.gaps.extend; }
  SEQSHOAL_INLINE static int to_top_bit(const ScanCosts& costs, int cutoff) {
    return 0x8000 - larger(smaller(cutoff, bound_limit) - slack(costs), 0);
  }

  /// Of the triples' last columns, as if it stood in the lane's last.
  SEQSHOAL_INLINE Packed best_gap(const ScanCosts& costs) const {
    Packed best = gap_above_[gaps_per_triple - 1];
    SEQSHOAL_UNROLL
    for (int triple = 1; triple < triples; ++triple) {
      best = S::add_max(best, costs.three_extends, gap_above_[(triple + 1) * gaps_per_triple - 1]);
    }
    return best;
  }

  Array<Packed, columns> above_{};
  Array<Packed, triples * gaps_per_triple> gap_above_{};
  Packed corner_, continues_;
  Packed to_top_bit_;  // added to a sample, it sets the top bit of a half that reaches its cut-off
  int last_reach_ = 0;
  Packed zero_ = both(bound_bias);  // score 0 in column -1 of this step
  Packed best_ = 0;
};

/// Gotoh's recurrence. After a row, `above_` holds its cells and `gap_above_` the best gaps into the next row. A result
/// below `local_limit` is exact; from there on a value may have wrapped or saturated.
/// With two subjects it also notes when the best score was first reached, so that a traceback can stop there.
template <Arithmetic arithmetic, int columns, bool two_subjects>
class LocalRows {
  using S = Scores<arithmetic>;
  /// Score 0 is then stored as the headroom, so that no sum borrows from the other half. Else the floor is free.
  static constexpr bool biased = two_subjects || !S::is_signed;

 public:
  SEQSHOAL_INLINE LocalRows(const ScanCosts& costs, const LaneContext& context)
      : corner_(zero(costs)), best_(zero(costs)), continues_(context.continues) {
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) above_[j] = gap_above_[j] = zero(costs);
  }

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int step,
                               int phase) {
    Packed gap = biased ? S::max(left[0], zero(costs)) : left[0];
    corner_ = biased ? S::max(left[1], zero(costs)) : left[1];
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = S::max3(gap, match[j], gap_above_[j]);
      const Packed opened = S::add(above_[j], costs.minus_first);
      if constexpr (biased) {
        gap = S::add_max(gap, costs.minus_extend, opened);
        gap_above_[j] = S::max3(opened, gap_above_[j] - costs.extend, zero(costs));
      } else {
        gap = S::add_max_zero(gap, costs.minus_extend, opened);
        gap_above_[j] = S::add_max_zero(gap_above_[j], costs.minus_extend, opened);
      }
      if (j % 2 == 1) best_ = S::max3(match[j - 1], match[j], best_);
    }
    if (two_subjects && phase == 1) {
      const int earliness = larger(EndKeys::far - 1 - step, 0);
      SEQSHOAL_UNROLL
      for (int half = 0; half < 2; ++half) keys_[half] = larger(keys_[half], half_of(best_, half) << 16 | earliness);
    }
    return {{{{gap & continues_, above_[columns - 1] & continues_}}}};
  }

  SEQSHOAL_INLINE void rebase(const ScanCosts& /*costs*/) {}
  SEQSHOAL_INLINE void start_at(const ScanCosts& costs, Packed score) {
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) gap_above_[j] = zero(costs) + score;
  }
  SEQSHOAL_INLINE void forget_best(const ScanCosts& costs) { best_ = zero(costs); }
  SEQSHOAL_INLINE int result(const ScanCosts& costs, int half) const { return half_of(best_ - zero(costs), half); }
  SEQSHOAL_INLINE int steps_to_best(int half) const { return EndKeys::far - (keys_[half] & EndKeys::far); }

 private:
  static_assert(columns % 2 == 0);
  SEQSHOAL_INLINE static Packed zero(const ScanCosts& costs) { return biased ? costs.headroom : 0; }

  Array<Packed, columns> above_{}, gap_above_{};
  Packed corner_, best_, continues_;
  Array<int, 2> keys_{};
};

/// The modes in which an alignment runs from border to border. The host knows beforehand which pairs stay in range.
/// One that does not must spare the pair in the other half: so without DPX, what enters a lane is lifted to a floor
/// from which no column can sink below 0.
template <Arithmetic arithmetic, int columns>
class EndsRows {
  using S = Scores<arithmetic>;
  static constexpr int bias = S::is_signed ? 0 : ends_bias;
  static constexpr Packed lowest = S::is_signed ? both(-32768) : 0;

 public:
  SEQSHOAL_INLINE EndsRows(const ScanCosts& costs, const LaneContext& context)
      : context_(context),
        border_opening_(at_starts(-costs.gaps.first())),
        border_step_(at_starts(costs.gaps.subject_ends_free() ? 0 : -costs.gaps.extend)),
        event_(context.lane == 0 ? context.subject_length - 1 : context.lane - 1) {
    begin_subject(costs);
  }

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int step,
                               int /*phase*/) {
    Packed gap = S::add(left[0], S::add(border_, border_opening_));
    if constexpr (!S::is_signed) gap = S::max(gap, floor(costs));
    corner_ = S::add(left[1], border_);
    border_ = S::add(border_, border_step_);
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = S::max3(gap, match[j], gap_above_[j]);
      const Packed opened = S::add(above_[j], costs.minus_first);
      gap = S::add_max(gap, costs.minus_extend, opened);
      gap_above_[j] = S::add_max(gap_above_[j], costs.minus_extend, opened);
    }
    last_column_best_ = S::max(above_[columns - 1], last_column_best_);
    const Edge right = {{{{gap & context_.continues, above_[columns - 1] & context_.continues}}}};
    if (step == event_) {
      step < context_.lane ? begin_subject(costs) : end_subject(costs);
      event_ = context_.lane + context_.subject_length - 1;
    }
    return right;
  }

  SEQSHOAL_INLINE void rebase(const ScanCosts& /*costs*/) {}
  SEQSHOAL_INLINE int result(const ScanCosts& /*costs*/, int half) const { return half_of(best_, half) - bias; }

 private:
  SEQSHOAL_INLINE static Packed floor(const ScanCosts& costs) { return costs.headroom + costs.extend * columns; }

  /// For the halves in which a query starts.
  SEQSHOAL_INLINE Packed at_starts(int value) const {
    return addend(arithmetic, context_.parts[0].first_column == 0 ? value : 0,
                  context_.parts[1].first_column == 0 ? value : 0);
  }

  SEQSHOAL_INLINE Packed top_border(const ScanCosts& costs, int column) const {
    const int least = S::is_signed ? -32768 : half_of(floor(costs), 0);
    return pack(larger(bias + costs.gaps.top_border(context_.parts[0].first_column + column), least),
                larger(bias + costs.gaps.top_border(context_.parts[1].first_column + column), least));
  }

  /// Forgets the rows of padding that the lane went through while it waited for row 0.
  SEQSHOAL_INLINE void begin_subject(const ScanCosts& costs) {
    const Packed slope = costs.gaps.query_ends_free() ? 0 : costs.minus_extend;
    Packed top = top_border(costs, 0);
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = top;
      gap_above_[j] = S::add(top, costs.minus_first);
      top = S::add(top, slope);
    }
    corner_ = top_border(costs, -1);
    border_ = at_starts(bias + costs.gaps.left_border(0));
    last_column_best_ = lowest;
  }

  SEQSHOAL_INLINE void end_subject(const ScanCosts& costs) {
    const bool any_column = costs.gaps.query_ends_free(), any_row = costs.gaps.subject_ends_free();
    // Past the query's end, this row holds what the last column held in the rows before.
    const Packed last = pack(larger(smaller(context_.parts[0].columns_left - 1, columns), 0),
                             larger(smaller(context_.parts[1].columns_left - 1, columns), 0));
    const Packed from = any_column ? 0 : last, to = any_row ? both(columns) : last;
    best_ = any_row ? choose(context_.continues, lowest, last_column_best_) : lowest;
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      // Bit 8 of a half survives where j - from and to - j are not negative.
      const Packed inside = (((both(256 + j) - from) & (to + both(256 - j))) >> 8 & both(1)) * 0xffff;
      best_ = S::max(choose(inside, above_[j], lowest), best_);
    }
  }

  LaneContext context_;
  Array<Packed, columns> above_{}, gap_above_{};
  Packed border_opening_, border_step_;
  int event_;  // the step after which the subject begins or ends
  Packed corner_ = 0, border_ = 0, last_column_best_ = lowest, best_ = lowest;
};

}  // namespace seqshoal::gpu
