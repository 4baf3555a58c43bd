target_sources(tenure PRIVATE cycles.cpp decoder.cpp heap.cpp ledger.cpp ledger_walks.cpp loans.cpp quarantine.cpp
                              stamps.cpp table.cpp unpacker.cpp)
