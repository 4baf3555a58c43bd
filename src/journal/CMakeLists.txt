target_sources(tenure PRIVATE assembler.cpp journal.cpp piece_table.cpp record.cpp recorder.cpp replay.cpp
                              rope.cpp salvage.cpp writer.cpp)
