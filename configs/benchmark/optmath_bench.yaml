# OptMATH-Bench: 166 problems.
credit: OptMATH's authors, in SIRL's edition
licence: Apache-2.0
file: OptMATH_Bench_166.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/OptMATH_Bench_166.jsonl
sha256: d773290dcdd21044c1fbed487dd3df44e50ca5550b41c8124fce5d1559efbc2a
