#include "support/many_stages.hpp"

#include "support/helpers.hpp"
#include "support/trial.hpp"

TEST_CASE("40 stages on 30 fields") { trial::matches_oracle(many::stages<40>); }
