# RetailOpt-190, as published in February 2026.
credit: Lian et al.
licence: CC BY 4.0
file: RetailOpt-190.jsonl
url: https://raw.githubusercontent.com/junbolian/ReLoop/bbaeb66c3e3c6e3acf847c50a314c5d2f8f666ec/data/RetailOpt-190.jsonl
sha256: 15a8cf96b322111aa72a4e5889673ec08756c5a0547d4515dc02b095a9077127
