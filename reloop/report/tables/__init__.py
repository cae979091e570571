"""Each table is a function of an edition or of the study, listed in `catalogue.py`."""
