# The six sets of SIRL's published table, in its order.
members: [nl4opt, mamo_easy, mamo_complex, industryor, optmath_bench, optibench]
