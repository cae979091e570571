# NLP4LP: 264 problems, 22 of them with no label.
credit: OptiMUS's authors, in ORThought's edition
licence: CC BY-NC 4.0
file: summary_nlp4lp.json
url: https://raw.githubusercontent.com/ZJU-TSELab/ORThought/fb8a5ded1ab5f9759a3f513dc96ecb53ee1043d4/datasets/summary/summary_nlp4lp.json
sha256: 83327c162a79a6bec84787faaa39f7939f8fa994b90ecb256f3bcc90dc73533a
