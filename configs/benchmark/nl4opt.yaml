# NL4Opt: 245 problems, 17 of them with no optimum.
credit: Ramamonjison et al., in SIRL's edition
file: NL4OPT.jsonl
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/NL4OPT.jsonl
sha256: 7cf8e6fb097a57d9f647ab7b37d005656cbc6a89f6ba2978a52ed618bfbdb5df
