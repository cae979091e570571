# The problems of the first run. Bundled.
kind: demo
