#pragma once

#include <tenure/crypto.hpp>
#include <vector>

inline tenure::key numbered_key(unsigned char number) { return tenure::key::from_bytes(std::vector(32, number)); }
