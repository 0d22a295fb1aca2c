// The mailboxes of one rank. Any thread may send; letters to other ranks wait for the pump.
#pragma once

#include "src/base/channel.hpp"
#include "src/engine/messages.hpp"

namespace seqshoal {

struct Letter {
  int rank = 0;  // the sender or, in the outbox, the receiver
  Message message{};
};

struct Post {
  int rank = 0, ranks = 1, node = 0;
  std::string host{};
  Channel<Letter> leader{}, agent{};
  Channel<std::optional<Letter>> outbox{};  // an empty one says that this rank has said everything

  void to_leader(Message message) {
    rank == 0 ? leader.push({0, std::move(message)}) : outbox.push(Letter{0, std::move(message)});
  }
  void to_agent(int to, Message message) {
    to == 0 ? agent.push({0, std::move(message)}) : outbox.push(Letter{to, std::move(message)});
  }

  /// Call it while handling an exception.
  Outcome own_failure() const {
    Outcome failure = Outcome::of_current_exception();
    if (failure.kind == Outcome::Kind::failed)
      failure.message = "rank " + std::to_string(rank) + " on " + host + ": " + failure.message;
    return failure;
  }
};

}  // namespace seqshoal
