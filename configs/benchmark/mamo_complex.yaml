# MAMO-ComplexLP: 203 problems.
credit: Huang et al., corrected by SIRL's authors
licence: CC BY-SA 4.0
file: MAMO_ComplexLP_fixed.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/MAMO_ComplexLP_fixed.jsonl
sha256: 0fe155db0ddb62ab82cdf270f2966afae9f46a512b1c02f6d8a9233f5d3f33c7
