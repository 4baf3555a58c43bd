target_sources(tenure PRIVATE anchor.cpp backend.cpp changes.cpp disk_maps.cpp engine.cpp file.cpp following.cpp hold.cpp
                              native_values.cpp open.cpp own_types.cpp store.cpp taking_turns.cpp transactions.cpp)
