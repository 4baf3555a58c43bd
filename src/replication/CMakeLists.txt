target_sources(tenure_replication PRIVATE bounded_pin.cpp catalog.cpp folder_store.cpp generations.cpp live_file.cpp names.cpp
                                          objects.cpp outline.cpp pack_index.cpp rebuild.cpp replica.cpp replicator.cpp
                                          restore.cpp retention.cpp s3_store.cpp shelf.cpp signed_http.cpp stores.cpp)
