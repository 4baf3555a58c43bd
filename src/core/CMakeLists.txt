target_sources(tenure PRIVATE error.cpp fair_mutex.cpp gate.cpp)
