#include "world.hpp"

void test::in_each_world(const std::function<void(const world&)>& action) { action({}); }
