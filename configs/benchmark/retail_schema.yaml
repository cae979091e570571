# retail with the schema alone in each prompt, and the data supplied at run time. Bundled.
kind: retail_schema
