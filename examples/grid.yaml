# A small grid on the rows beside this file: tenfold run examples/grid.yaml
data:
  name: requests
  train: requests.csv
  test: requests-test.csv
shots: [3, 5]
seeds: 3
model: [svm, embedding]
augmenter:
  - label-names
  - name: eda
    p: [0.1, 0.3]
