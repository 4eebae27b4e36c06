# Tables 4 to 6 of Anaby-Tavor et al. (2020), at each of the paper's sizes, with our own recipe beside them.
# docs/papers.md says where to get the data, and how to run a part of this.
data:
  - train: data/atis/train.csv
    dev: data/atis/dev.csv
    test: data/atis/test.csv
  - train: data/trec/train.csv
    dev: data/trec/dev.csv
    test: data/trec/test.csv
shots: [5, 10, 20, 50, 100]
seeds: 3
model:
  - name: bert
    encoder: google-bert/bert-base-uncased
  - svm
  - name: lstm
    vectors: data/glove.100d.txt
augmenter:
  - eda
  - cvae
  - name: cbert
    maskedModel: google-bert/bert-base-uncased
  - name: lambada-paper
    generator: openai-community/gpt2
  - unlabelled-data
  - name: unlabelled-gpt
    generator: openai-community/gpt2
  - lambada
