"""RetailOpt: perishable inventory planning, in its published edition and in ours."""
