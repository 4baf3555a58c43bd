target_sources(tenure PRIVATE convert.cpp differences.cpp matching.cpp numbers.cpp plan.cpp route.cpp)
