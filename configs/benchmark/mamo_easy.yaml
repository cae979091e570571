# MAMO-EasyLP: 642 problems.
credit: Huang et al., corrected by SIRL's authors
licence: CC BY-SA 4.0
file: MAMO_EasyLP_fixed.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/MAMO_EasyLP_fixed.jsonl
sha256: 3704621599ff600216f810dd3b118b6ae86a69eb2afa7f386dbea88069657fb7
