#pragma once

// Older versions of Boost use what libc++ has dropped.
#include <boost/config.hpp>
#ifndef BOOST_NO_CXX98_FUNCTION_BASE
#define BOOST_NO_CXX98_FUNCTION_BASE
#endif

#include <boost/multiprecision/cpp_int.hpp>
