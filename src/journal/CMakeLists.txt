target_sources(tenure PRIVATE assembler.cpp batch.cpp copies.cpp follower.cpp journal.cpp log_contents.cpp
                              piece_table.cpp recorder.cpp replay.cpp rope.cpp salvage.cpp segment_commit.cpp
                              spare_keeper.cpp stretches.cpp turns.cpp without_key.cpp writer.cpp)
