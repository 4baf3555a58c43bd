target_sources(tenure PRIVATE anchor.cpp backend.cpp cell.cpp collect.cpp cycles.cpp editor.cpp heap.cpp history.cpp
                              ledger.cpp ledger_walks.cpp operation.cpp quarantine.cpp stamps.cpp table.cpp transactions.cpp)
