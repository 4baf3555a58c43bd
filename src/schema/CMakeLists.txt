target_sources(tenure PRIVATE builder.cpp canonical.cpp encoding.cpp equivalence.cpp keys.cpp layout.cpp ownership.cpp path.cpp
                              schema.cpp walks.cpp)
