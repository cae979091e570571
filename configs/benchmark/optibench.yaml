# OptiBench: 605 problems. Many labels are rounded.
credit: Yang et al., in SIRL's edition
licence: Apache-2.0
file: OptiBench.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/OptiBench.jsonl
sha256: 1652b89ba6e3f08b4c67662ea1c8534170577e6f32e486df28befaa0d742174e
