# IndustryOR: 100 problems.
credit: ORLM's authors, corrected by SIRL's
file: IndustryOR_fixedV2.json
url: https://raw.githubusercontent.com/Cardinal-Operations/SIRL/8e85194b8f251ec229cc310c2c6e8794ead85682/test_data/IndustryOR_fixedV2.json
sha256: 756549264386d9c28f3bf15b442e4d45e345f809155f7c7951c9b7edfd25ee8b
