# Table 3 of Dai & Adel (2020), with p and copies tuned on dev as there. That is 77 trainings for each tagger and sample.
# NCBI disease stands in for i2b2-2010, which needs a data-use agreement, and bert-base-cased for SciBERT.
# docs/papers.md says where to get the data.
data:
  - train: data/mascip/train.conll
    dev: data/mascip/dev.conll
    test: data/mascip/test.conll
  - train: data/ncbi-disease/train.conll
    dev: data/ncbi-disease/dev.conll
    test: data/ncbi-disease/test.conll
shots: [50, 150, 500, all]
seeds: 5
tune: true
model:
  - name: bilstm-crf
    vectors: data/glove.100d.txt
  - name: bert-crf
    encoder: google-bert/bert-base-cased
augmenter: [lwtr, sr, mr, sis, all]
