# This project's edition of the retail benchmark, in which each prompt determines its label. Bundled.
kind: retail
