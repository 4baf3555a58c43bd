target_sources(tenure PRIVATE arrivals.cpp entry_alignment.cpp mirror.cpp pairing.cpp retracer.cpp reviser.cpp reviser_maps.cpp
                              revision.cpp table_differ.cpp)
