#include <tenure/json.hpp>

int main() { return tenure::json::dump(tenure::json::parse(R"({ "a": [1, 2.5] })")) == R"({"a":[1,2.5]})" ? 0 : 1; }
