# LogiOR: 92 problems.
credit: ORThought's authors
licence: none stated
file: summary_logior.json
url: https://raw.githubusercontent.com/ZJU-TSELab/ORThought/fb8a5ded1ab5f9759a3f513dc96ecb53ee1043d4/datasets/summary/summary_logior.json
sha256: 4786fdde8efad29ce290d862352e726583282003200f58e4ce19b22c9044e4f1
