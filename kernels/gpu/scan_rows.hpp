// One lane's columns of a row, for each recurrence of the scan. docs/architecture.md explains the bound.
//
// All have the same members. advance() takes the substitution scores added to the diagonal, and the edge that the
// lane on the left sent for this row; it returns the edge for the lane on the right.
#pragma once

#include "kernels/gpu/scan_data.hpp"

namespace seqshoal::gpu {

/// What a lane knows of its place.
struct LaneContext {
  LaneParts parts;
  Packed continues = 0;  // all ones in a half whose query goes on in the next lane
  int lane = 0;
  int subject_length = 0;
};

template <Recurrence recurrence, int columns>
class BoundRows {
  static constexpr bool coarse = recurrence == Recurrence::coarse_bound;
  static constexpr int turn_rows = ScanShape{recurrence}.turn_rows();
  static constexpr int triples = columns / 3, gaps_per_triple = coarse ? 1 : 3;
  static_assert(columns % 3 == 0 && columns <= widest_lane);

 public:
  SEQSHOAL_INLINE BoundRows(const ScanCosts& costs, const LaneContext& context)
      : corner_(both(bound_bias - costs.gaps.extend)),
        minus_last_zero_(both(-bound_bias - columns * costs.gaps.extend)),
        send_offset_(choose(context.continues, minus_last_zero_, both(-32768))),
        send_step_(costs.minus_extend & context.continues) {
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) above_[j] = both(bound_bias) + costs.extend * j;
  }

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int /*step*/,
                               int row_of_turn) {
    Packed gap = add(left[0], zero_);  // gaps are kept before the cost of opening
    corner_ = add(left[1], zero_);
    SEQSHOAL_UNROLL
    for (int triple = 0; triple < triples; ++triple) {
      const int j = 3 * triple;
      Packed& first_gap = gap_above_[triple * gaps_per_triple];
      if (row_of_turn == 0) first_gap = add_max(zero_, costs.floors[triple], first_gap);
      if constexpr (coarse) {
        const Packed early = max3(gap, first_gap, match[j]);
        first_gap = gap = max3(early, match[j + 1], match[j + 2]);
        above_[j] = add_max(early, costs.minus_open, match[j]);
        above_[j + 1] = add_max(early, costs.minus_open, match[j + 1]);
        above_[j + 2] = add_max(gap, costs.minus_open, match[j + 2]);
      } else {
        SEQSHOAL_UNROLL
        for (int k = j; k < j + 3; ++k) {
          gap_above_[k] = gap = max3(gap, gap_above_[k], match[k]);
          above_[k] = add_max(gap, costs.minus_open, match[k]);
        }
      }
    }
    if (row_of_turn == turn_rows - 1) sample(costs);
    const Edge right = {{{{add_max(gap, send_offset_, 0), add_max(above_[columns - 1], send_offset_, 0)}}}};
    zero_ = add(zero_, costs.extend);
    send_offset_ = add(send_offset_, send_step_);
    return right;
  }

  /// Takes a chunk's growth out of the stored values.
  SEQSHOAL_INLINE void rebase(const ScanCosts& costs, const LaneContext& context) {
    const Packed growth = both(chunk_steps * costs.gaps.extend), back = both(-chunk_steps * costs.gaps.extend);
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) above_[j] = add(above_[j], back);
    SEQSHOAL_UNROLL
    for (int k = 0; k < triples * gaps_per_triple; ++k) gap_above_[k] = add(gap_above_[k], back);
    corner_ = add(corner_, back);
    zero_ = add(zero_, back);
    minus_last_zero_ = add(minus_last_zero_, growth);
    send_offset_ = add(send_offset_, growth & context.continues);
  }

  /// The last term is what a gap can lose between the best cell and the next sample.
  SEQSHOAL_INLINE int result(const ScanCosts& costs, const LaneContext& /*context*/, int half) const {
    return half_of(best_, half) + (turn_rows - 1 + 2) * costs.gaps.extend;
  }

 private:
  SEQSHOAL_INLINE void sample(const ScanCosts& costs) {
    Packed row_best = gap_above_[gaps_per_triple - 1];
    SEQSHOAL_UNROLL
    for (int triple = 1; triple < triples; ++triple) {
      row_best = add_max(row_best, costs.three_extends, gap_above_[(triple + 1) * gaps_per_triple - 1]);
    }
    best_ = add_max(row_best, add(minus_last_zero_, both(-(turn_rows - 1) * costs.gaps.extend)), best_);
    minus_last_zero_ = add(minus_last_zero_, both(-turn_rows * costs.gaps.extend));
  }

  Array<Packed, columns> above_{};
  Array<Packed, triples * gaps_per_triple> gap_above_{};
  Packed corner_;
  Packed zero_ = both(bound_bias);  // score 0 in column -1 of this step
  Packed minus_last_zero_;          // and in the last column, at the turn's first step
  Packed send_offset_, send_step_;  // edges travel as plain scores, and as 0 to another query
  Packed best_ = 0;
};

template <int columns>
class LocalRows {
 public:
  SEQSHOAL_INLINE LocalRows(const ScanCosts& /*costs*/, const LaneContext& context) : continues_(context.continues) {}

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int /*step*/,
                               int /*row_of_turn*/) {
    Packed gap = left[0];
    corner_ = left[1];
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = max3(match[j], gap, gap_above_[j]);
      const Packed opened = add(above_[j], costs.minus_first);
      gap = add_max_zero(gap, costs.minus_extend, opened);
      gap_above_[j] = add_max_zero(gap_above_[j], costs.minus_extend, opened);
      if (j % 2 == 1) best_ = max3(best_, match[j - 1], match[j]);
    }
    return {{{{gap & continues_, above_[columns - 1] & continues_}}}};
  }

  SEQSHOAL_INLINE void rebase(const ScanCosts& /*costs*/, const LaneContext& /*context*/) {}
  SEQSHOAL_INLINE int result(const ScanCosts& /*costs*/, const LaneContext& /*context*/, int half) const {
    return half_of(best_, half);
  }

 private:
  static_assert(columns % 2 == 0);
  Array<Packed, columns> above_{}, gap_above_{};
  Packed corner_ = 0, best_ = 0, continues_;
};

/// The modes in which an alignment runs from border to border.
template <int columns>
class EndsRows {
 public:
  SEQSHOAL_INLINE EndsRows(const ScanCosts& costs, const LaneContext& context)
      : context_(context),
        starts_(pack(context.parts[0].first_column == 0 ? -1 : 0, context.parts[1].first_column == 0 ? -1 : 0)),
        border_step_(costs.gaps.subject_ends_free() ? 0 : costs.minus_extend & starts_),
        event_(context.lane == 0 ? context.subject_length - 1 : context.lane - 1) {
    begin_subject(costs);
  }

  SEQSHOAL_INLINE Packed diagonal(int column) const { return column == 0 ? corner_ : above_[column - 1]; }

  SEQSHOAL_INLINE Edge advance(const ScanCosts& costs, const Array<Packed, columns>& match, Edge left, int step,
                               int /*row_of_turn*/) {
    Packed gap = add(left[0], add(border_, costs.minus_first & starts_));
    corner_ = add(left[1], border_);
    border_ = add(border_, border_step_);
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = max3(match[j], gap, gap_above_[j]);
      const Packed opened = add(above_[j], costs.minus_first);
      gap = add_max(gap, costs.minus_extend, opened);
      gap_above_[j] = add_max(gap_above_[j], costs.minus_extend, opened);
    }
    last_column_best_ = max2(last_column_best_, above_[columns - 1]);
    const Edge right = {{{{gap & context_.continues, above_[columns - 1] & context_.continues}}}};
    if (step == event_) {
      step < context_.lane ? begin_subject(costs) : end_subject(costs);
      event_ = context_.lane + context_.subject_length - 1;
    }
    return right;
  }

  SEQSHOAL_INLINE void rebase(const ScanCosts& /*costs*/, const LaneContext& /*context*/) {}
  SEQSHOAL_INLINE int result(const ScanCosts& /*costs*/, const LaneContext& /*context*/, int half) const {
    return half_of(best_, half);
  }

 private:
  static constexpr Packed lowest = both(-32768);

  SEQSHOAL_INLINE Packed top_border(const ScanCosts& costs, int column) const {
    return pack(costs.gaps.top_border(context_.parts[0].first_column + column),
                costs.gaps.top_border(context_.parts[1].first_column + column));
  }

  /// Forgets the rows of padding that the lane went through while it waited for row 0.
  SEQSHOAL_INLINE void begin_subject(const ScanCosts& costs) {
    const Packed slope = costs.gaps.query_ends_free() ? 0 : costs.minus_extend;
    Packed top = top_border(costs, 0);
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      above_[j] = top;
      gap_above_[j] = add(top, costs.minus_first);
      top = add(top, slope);
    }
    corner_ = top_border(costs, -1);
    border_ = both(costs.gaps.left_border(0)) & starts_;
    last_column_best_ = lowest;
  }

  SEQSHOAL_INLINE void end_subject(const ScanCosts& costs) {
    const bool any_column = costs.gaps.query_ends_free(), any_row = costs.gaps.subject_ends_free();
    // Past the query's end, this row holds what the last column held in the rows before.
    const Packed last = pack(smaller(context_.parts[0].columns_left - 1, columns),
                             smaller(context_.parts[1].columns_left - 1, columns));
    const Packed from = any_column ? 0 : last, to = any_row ? both(columns) : last;
    const Packed minus_from = add(~from, both(1));
    best_ = any_row ? choose(context_.continues, lowest, last_column_best_) : lowest;
    SEQSHOAL_UNROLL
    for (int j = 0; j < columns; ++j) {
      const Packed outside = negative_halves(add(minus_from, both(j)) | add(to, both(-j)));
      best_ = max2(best_, choose(outside, lowest, above_[j]));
    }
  }

  LaneContext context_;
  Array<Packed, columns> above_{}, gap_above_{};
  Packed starts_, border_step_;
  int event_;  // the step after which the subject begins or ends
  Packed corner_ = 0, border_ = 0, last_column_best_ = lowest, best_ = lowest;
};

}  // namespace seqshoal::gpu
