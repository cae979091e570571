# MAMO-ComplexLP (Huang et al., CC BY-SA 4.0), as corrected by SIRL's authors: 203 problems.
file: MAMO_ComplexLP_fixed.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/MAMO_ComplexLP_fixed.jsonl
sha256: 0fe155db0ddb62ab82cdf270f2966afae9f46a512b1c02f6d8a9233f5d3f33c7
