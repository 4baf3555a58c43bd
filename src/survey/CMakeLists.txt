target_sources(tenure PRIVATE check.cpp disk_survey.cpp mender.cpp paths.cpp salvage.cpp survey.cpp)
