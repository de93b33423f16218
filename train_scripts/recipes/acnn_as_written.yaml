# The equations of Wang et al. (2016) with nothing added, on the default static vectors.
dataset_name: semeval
config_overrides:
  projection_size: null
  num_filters: 1000
  activation: tanh
  rescale_attention: false
  segment_pooling: false
  loss: distance
  word_dropout: 0
  input_dropout: 0
  output_dropout: 0
num_train_epochs: 4
output_dir: runs/acnn_as_written
