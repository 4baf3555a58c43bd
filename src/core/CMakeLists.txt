target_sources(tenure PRIVATE error.cpp fair_mutex.cpp formatted.cpp gate.cpp)
