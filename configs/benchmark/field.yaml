# The eight sets that papers in this field report.
members: [sirl, logior, nlp4lp]
